#include <pthread.h>

#include <memory>

#include "python/binding.h"

namespace szl::python {
namespace {

template <Object (*kFunction)(Arguments), Py_ssize_t kCount>
PyMethodDef Define(const char* name) {
  const auto call = [](PyObject* /*module*/, Arguments args, Py_ssize_t count) -> PyObject* {
    if (count != kCount) return PyErr_Format(PyExc_TypeError, "takes %zd arguments", kCount);
    try {
      return kFunction(args).release();
    } catch (const Raised&) {
      return nullptr;
    } catch (const std::bad_alloc&) {
      return PyErr_NoMemory();
    } catch (const std::exception& error) {
      return PyErr_Format(PyExc_RuntimeError, "%s", error.what());
    }
  };
  return {name, reinterpret_cast<PyCFunction>(reinterpret_cast<void*>(+call)), METH_FASTCALL};
}

PyMethodDef functions[] = {Define<Start, 2>("start"),
                           Define<Wait, 1>("wait"),
                           Define<Cancel, 1>("cancel"),
                           Define<Progress, 1>("progress"),
                           Define<Describe, 2>("describe"),
                           Define<FrameRecords, 3>("frame_records"),
                           Define<Load, 2>("load"),
                           Define<Merge, 3>("merge"),
                           Define<Save, 2>("save"),
                           Define<TableNames, 1>("table_names"),
                           Define<Read, 4>("read"),
                           Define<ColumnNames, 1>("column_names"),
                           Define<OpenBatches, 1>("open_batches"),
                           Define<NextBatch, 3>("next_batch"),
                           Define<ArrowStream, 1>("arrow_stream"),
                           Define<Render, 5>("render"),
                           Define<CountRows, 1>("count_rows"),
                           {}};

PyModuleDef definition = {PyModuleDef_HEAD_INIT, "szl.lib._native", nullptr, 0, functions};

}  // namespace

void Check(const Status& status) {
  if (status.ok()) return;
  const Object errors = Own(PyImport_ImportModule("szl._errors"));
  PyErr_SetObject(Own(PyObject_GetAttrString(errors.get(), "Error")).get(),
                  ToPython(status.message()).get());
  throw Raised();
}

Object ToPython(std::string_view text) {
  return Own(PyUnicode_DecodeUTF8(text.data(), std::ssize(text), "surrogateescape"));
}

std::string TextOf(PyObject* text) {
  const Object bytes = Own(PyUnicode_AsEncodedString(text, "utf-8", "surrogateescape"));
  return {PyBytes_AsString(bytes.get()), static_cast<size_t>(PyBytes_Size(bytes.get()))};
}

std::vector<std::string> TextsOf(PyObject* list) {
  const Object items = Own(PySequence_Tuple(list));
  std::vector<std::string> texts;
  for (Py_ssize_t i = 0; i < PyTuple_Size(items.get()); ++i)
    texts.push_back(TextOf(PyTuple_GetItem(items.get(), i)));
  return texts;
}

uint64_t NumberOf(PyObject* number) {
  const uint64_t value = PyLong_AsUnsignedLongLong(number);
  if (PyErr_Occurred() != nullptr) throw Raised();
  return value;
}

}  // namespace szl::python

PyMODINIT_FUNC PyInit__native() {
  // A thread that held the lock at a fork is not there in the child to release it.
  pthread_atfork(nullptr, nullptr, [] { std::construct_at(&szl::python::tables_mutex); });
  return PyModuleDef_Init(&szl::python::definition);
}
