#include <algorithm>

#include "api/job_access.h"
#include "api/results_access.h"
#include "python/binding.h"

namespace szl::python {
namespace {

using Options = sawzall::JobOptions;

template <class Value>
struct Setter {
  std::string_view name;
  void (Options::*set)(Value);
};

constexpr Setter<std::string> kTextSetters[] = {{"program_text", &Options::set_program_text},
                                                {"program_file", &Options::set_program_file},
                                                {"query", &Options::set_query},
                                                {"includepath", &Options::add_include_path},
                                                {"input", &Options::add_input},
                                                {"include", &Options::add_include_glob},
                                                {"exclude", &Options::add_exclude_glob},
                                                {"format", &Options::set_format},
                                                {"log_format", &Options::set_log_format},
                                                {"pattern", &Options::set_pattern},
                                                {"record_start", &Options::set_record_start},
                                                {"json_root", &Options::set_json_root},
                                                {"encoding", &Options::set_encoding},
                                                {"timezone", &Options::set_timezone},
                                                {"temp_dir", &Options::set_temp_dir}};

constexpr Setter<bool> kSwitchSetters[] = {{"header", &Options::set_header},
                                           {"ignore_undefs", &Options::set_ignore_undefs},
                                           {"restrict", &Options::set_restricted}};

void SetOption(const std::string& name, PyObject* value, Options& options) {
  const auto* const text = std::ranges::find(kTextSetters, name, &Setter<std::string>::name);
  const auto* const on = std::ranges::find(kSwitchSetters, name, &Setter<bool>::name);
  if (text != std::end(kTextSetters)) return (options.*text->set)(TextOf(value));
  if (on != std::end(kSwitchSetters)) return (options.*on->set)(PyObject_IsTrue(value) == 1);
  if (name == "max_undefs") return options.set_max_undefs(NumberOf(value));
  if (name == "seed") return options.set_seed(NumberOf(value));
  if (name == "threads")
    return options.set_threads(static_cast<int>(std::min<uint64_t>(NumberOf(value), INT_MAX)));
  if (name == "memory_limit")
    return options.set_memory_limit(std::min(NumberOf(value), SIZE_MAX >> 20) << 20);
  if (name == "set") return options.set_static(TextsOf(value).at(0), TextsOf(value).at(1));
  if (name == "quote" && TextOf(value) == "none") return options.set_quote(std::nullopt);
  if (name == "delimiter" || name == "quote" || name == "escape") {
    if (TextOf(value).size() != 1) Check(Error("{} takes one character", name));
    const char character = TextOf(value)[0];
    return name == "delimiter" ? options.set_delimiter(character)
           : name == "quote"   ? options.set_quote(character)
                               : options.set_escape(character);
  }
  if (name == "tables")
    return JobAccess::SetTables(options, ResultsAccess::Contents(Unwrap<sawzall::Results>(value)));
  if (name == "rows") {
    Owned<ArrowArrayStream> stream(Unwrap<ArrowArrayStream>(value, kArrowStreamCapsule));
    return JobAccess::SetRows(
        options, Check(WithoutGil([&] { return RowStream::Open(std::move(stream)); })));
  }
  PyErr_Format(PyExc_TypeError, "there is no option `%s`", name.c_str());
  throw Raised();
}

void RaiseJobError(const sawzall::JobError& error) {
  static constexpr const char* kCodes[] = {"options", "compile", "input",
                                           "run",     "output",  "cancelled"};
  const Object errors = Own(PyImport_ImportModule("szl._errors"));
  const Object raised = Own(PyObject_CallMethod(
      errors.get(), "Error", "OsOiiOK", ToPython(error.ToString()).get(),
      kCodes[static_cast<int>(error.code())], ToPython(error.program_file()).get(), error.line(),
      error.column(), ToPython(error.input_file()).get(),
      static_cast<unsigned long long>(error.input_line())));
  PyErr_SetObject(Own(PyObject_Type(raised.get())).get(), raised.get());
  throw Raised();
}

}  // namespace

Object Start(Arguments args) {
  Options options;
  bool reads_tables = false;
  const Object pairs = Own(PySequence_Tuple(args[0]));
  for (Py_ssize_t i = 0; i < PyTuple_Size(pairs.get()); ++i) {
    PyObject* name = nullptr;
    PyObject* value = nullptr;
    if (PyArg_ParseTuple(PyTuple_GetItem(pairs.get(), i), "OO", &name, &value) == 0) throw Raised();
    SetOption(TextOf(name), value, options);
    reads_tables |= TextOf(name) == "tables";
  }
  if (reads_tables) {
    return Wrap(WithTables([&] {
      auto job = std::make_unique<sawzall::Job>(options);
      std::ignore = job->Wait();
      return job;
    }));
  }
  return Wrap(WithoutGil([&] { return std::make_unique<sawzall::Job>(options); }));
}

Object Wait(Arguments args) {
  auto& job = Unwrap<sawzall::Job>(args[0]);
  if (!WithoutGil([&] { return job.Wait(); })) RaiseJobError(*job.error());
  const Object warnings = Own(PyList_New(0));
  for (const std::string& warning : job.warnings())
    PyList_Append(warnings.get(), ToPython(warning).get());
  return Own(PyTuple_Pack(2, Wrap(std::make_unique<sawzall::Results>(job.results())).get(),
                          warnings.get()));
}

Object Cancel(Arguments args) {
  auto& job = Unwrap<sawzall::Job>(args[0]);
  WithoutGil([&] { job.Cancel(); });
  return None();
}

Object Progress(Arguments args) {
  const auto& job = Unwrap<sawzall::Job>(args[0]);
  using Count = unsigned long long;
  return Own(Py_BuildValue("KKK", Count{job.records_read()}, Count{job.bytes_read()},
                           Count{job.total_bytes().value_or(0)}));
}

}  // namespace szl::python
