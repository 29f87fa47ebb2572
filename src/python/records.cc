// Frames the items of a Python iterator as a file's records. In Python, that would take several
// times as long as the job does.
#include <cstdint>

#include "python/binding.h"

namespace szl::python {
namespace {

constexpr size_t kFramedBytes = size_t{64} << 10;

[[noreturn]] void RefuseRecord(PyObject* record) {
  const Object name = Own(PyObject_GetAttrString(Own(PyObject_Type(record)).get(), "__name__"));
  const bool is_path = PyObject_HasAttrString(record, "__fspath__") != 0;
  PyErr_Format(PyExc_TypeError, "a record must be str or bytes, not %U%s", name.get(),
               is_path ? "; give paths in a list" : "");
  throw Raised();
}

// `escaped` keeps the text of a str that has stray surrogates.
std::string_view BytesOfRecord(PyObject* record, bool is_str, std::string& escaped) {
  Py_ssize_t size = 0;
  if (is_str) {
    if (const char* const text = PyUnicode_AsUTF8AndSize(record, &size))
      return {text, static_cast<size_t>(size)};
    PyErr_Clear();
    return escaped = TextOf(record);
  }
  if (!PyBytes_Check(record)) RefuseRecord(record);
  return {PyBytes_AsString(record), static_cast<size_t>(PyBytes_Size(record))};
}

void AppendRecordSize(uint64_t size, std::string& out) {
  for (; size >= 0x80; size >>= 7) out += static_cast<char>(size | 0x80);
  out += static_cast<char>(size);
}

}  // namespace

Object FrameRecords(Arguments args) {
  const bool as_lines = args[1] == Py_True;
  const bool takes_str = args[2] == Py_True;
  std::string framed;
  std::string escaped;
  while (framed.size() < kFramedBytes) {
    const Object record(PyIter_Next(args[0]));
    if (!record && PyErr_Occurred() != nullptr) throw Raised();
    if (!record) break;
    const bool is_str = PyUnicode_CheckExact(record.get()) || PyUnicode_Check(record.get());
    if (is_str && !takes_str) {
      PyErr_SetString(PyExc_TypeError, "a str has been decoded already; give no `encoding`");
      throw Raised();
    }
    std::string_view bytes = BytesOfRecord(record.get(), is_str, escaped);
    // As the lines of an open file have.
    if ((is_str || as_lines) && bytes.ends_with('\n')) bytes.remove_suffix(1);
    if (!as_lines) AppendRecordSize(bytes.size(), framed);
    framed += bytes;
    if (as_lines) framed += '\n';
  }
  return Own(PyBytes_FromStringAndSize(framed.data(), std::ssize(framed)));
}

}  // namespace szl::python
