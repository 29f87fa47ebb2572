// What the functions of szl.lib._native share. python/szl/lib/_native.pyi gives their signatures.
#pragma once

#include <Python.h>

#include <memory>
#include <mutex>
#include <string>
#include <string_view>
#include <typeinfo>
#include <vector>

#include "base/status.h"
#include "sawzall/results.h"

namespace szl::python {

// Thrown when a Python exception has been set.
struct Raised {};

struct Dereference {
  void operator()(PyObject* object) const { Py_DecRef(object); }
};
using Object = std::unique_ptr<PyObject, Dereference>;

// Takes what a call of Python's interface returned.
inline Object Own(PyObject* object) {
  if (object == nullptr) throw Raised();
  return Object(object);
}

inline Object None() { return Own(Py_NewRef(Py_None)); }

// Raises szl.Error unless all is well.
void Check(const Status& status);

template <class T>
T Check(Result<T> result) {
  Check(result.status());
  return *std::move(result);
}

// Lets other threads run Python meanwhile.
auto WithoutGil(auto action) {
  const std::unique_ptr<PyThreadState, void (*)(PyThreadState*)> saved(PyEval_SaveThread(),
                                                                       PyEval_RestoreThread);
  return action();
}

// Only one thread at a time may read a table, and any results may share theirs. Whoever holds this
// must not wait for the GIL.
inline std::mutex tables_mutex;

auto WithTables(auto action) {
  return WithoutGil([&] {
    const std::lock_guard lock(tables_mutex);
    return action();
  });
}

// Bytes that are not UTF-8 pass both ways as they do in Python's file names.
Object ToPython(std::string_view text);
std::string TextOf(PyObject* text);
std::vector<std::string> TextsOf(PyObject* list);
uint64_t NumberOf(PyObject* number);

// C++ objects travel in capsules, which own them. Destroying one may wait for threads that need
// the GIL.
template <class T>
Object Wrap(std::unique_ptr<T> held, const char* name = typeid(T).name()) {
  Object capsule = Own(PyCapsule_New(held.get(), name, [](PyObject* self) {
    auto* const pointer = static_cast<T*>(PyCapsule_GetPointer(self, PyCapsule_GetName(self)));
    WithoutGil([&] { delete pointer; });
  }));
  std::ignore = held.release();
  return capsule;
}

template <class T>
T& Unwrap(PyObject* capsule, const char* name = typeid(T).name()) {
  void* const held = PyCapsule_GetPointer(capsule, name);
  if (held == nullptr) throw Raised();
  return *static_cast<T*>(held);
}

inline constexpr const char* kArrowStreamCapsule = "arrow_array_stream";

// Each takes the arguments of the function of that name.
using Arguments = PyObject* const*;
Object Start(Arguments args);
Object Wait(Arguments args);
Object Cancel(Arguments args);
Object Progress(Arguments args);
Object Describe(Arguments args);
Object FrameRecords(Arguments args);
Object Load(Arguments args);
Object Merge(Arguments args);
Object Save(Arguments args);
Object TableNames(Arguments args);
Object Read(Arguments args);
Object ColumnNames(Arguments args);
Object CountRows(Arguments args);
Object OpenBatches(Arguments args);
Object NextBatch(Arguments args);
Object ArrowStream(Arguments args);
Object Render(Arguments args);

}  // namespace szl::python
