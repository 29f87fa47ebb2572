#include "api/results_access.h"
#include "driver/description.h"
#include "driver/driver.h"
#include "python/binding.h"

namespace szl::python {
namespace {

[[noreturn]] void Raise(const JobFailure& failure) {
  static constexpr const char* kCodes[] = {"options", "compile", "input",
                                           "run",     "output",  "cancelled"};
  const Object errors = Own(PyImport_ImportModule("szl._errors"));
  const Object raised = Own(PyObject_CallMethod(
      errors.get(), "Error", "OsOiiOK", ToPython(failure.rendered).get(),
      kCodes[static_cast<int>(failure.code)], ToPython(failure.program_file).get(), failure.line,
      failure.column, ToPython(failure.input_file).get(),
      static_cast<unsigned long long>(failure.input_line)));
  PyErr_SetObject(Own(PyObject_Type(raised.get())).get(), raised.get());
  throw Raised();
}

[[noreturn]] void RaiseTypeError(const Status& status) {
  PyErr_SetObject(PyExc_TypeError, ToPython(status.message()).get());
  throw Raised();
}

// What the option's flag would be given.
std::string FlagTextOf(const OptionInfo<JobSpec>& option, PyObject* value) {
  if (PyUnicode_Check(value)) return TextOf(value);
  if (option.is_switch) return PyObject_IsTrue(value) == 1 ? "true" : "false";
  if (PyIndex_Check(value) == 0 || PyBool_Check(value))
    RaiseTypeError(Error("`{}` takes a str or an int", option.name));
  return TextOf(Own(PyNumber_ToBase(value, 10)).get());
}

void SetOption(const std::string& name, PyObject* value, JobSpec& spec) {
  const OptionInfo<JobSpec>* const option = FindJobOption(name);
  if (option == nullptr) RaiseTypeError(UnknownJobOption(name));
  const bool is_several = option->is_list && (PyList_Check(value) || PyTuple_Check(value));
  for (const std::string& text :
       is_several ? TextsOf(value) : std::vector{FlagTextOf(*option, value)}) {
    if (text.empty() && name != "query" && !option->is_list) continue;  // As None is.
    if (const Status set = option->Set(spec, text); !set.ok())
      Raise(JobFailure::Of(JobFailure::Code::kOptions, set));
  }
}

// `options` is a dict. `source` is a list of paths, an Arrow stream or results.
JobSpec SpecOf(PyObject* options, PyObject* source) {
  JobSpec spec;
  PyObject* name = nullptr;
  PyObject* value = nullptr;
  for (Py_ssize_t at = 0; PyDict_Next(options, &at, &name, &value) != 0;)
    SetOption(TextOf(name), value, spec);
  if (PyList_Check(source)) {
    spec.inputs = TextsOf(source);
  } else if (PyCapsule_IsValid(source, kArrowStreamCapsule) != 0) {
    Owned<ArrowArrayStream> stream(Unwrap<ArrowArrayStream>(source, kArrowStreamCapsule));
    spec.row_stream = Check(WithoutGil([&] { return RowStream::Open(std::move(stream)); }));
  } else {
    spec.tables = ResultsAccess::Contents(Unwrap<sawzall::Results>(source));
  }
  return spec;
}

}  // namespace

Object Start(Arguments args) {
  auto driver = std::make_unique<Driver>(SpecOf(args[0], args[1]));
  const auto launch = [&] { return driver->Launch(); };
  if (const std::optional<JobFailure> failure =
          driver->spec().tables ? WithTables(launch) : WithoutGil(launch))
    Raise(*failure);
  return Wrap(std::move(driver));
}

Object Wait(Arguments args) {
  auto& driver = Unwrap<Driver>(args[0]);
  const auto wait = [&] { return &driver.Wait(); };
  const JobReport& report = *(driver.spec().tables ? WithTables(wait) : WithoutGil(wait));
  if (report.failure) Raise(*report.failure);
  const Object warnings = Own(PyList_New(0));
  for (const std::string& warning : driver.Warnings())
    PyList_Append(warnings.get(), ToPython(warning).get());
  auto results = std::make_unique<sawzall::Results>(
      ResultsAccess::Wrap(report.results, ResultOptionsOf(driver.spec())));
  return Own(PyTuple_Pack(2, Wrap(std::move(results)).get(), warnings.get()));
}

Object Cancel(Arguments args) {
  Job& job = Unwrap<Driver>(args[0]).job();
  WithoutGil([&] { job.Cancel(); });
  return None();
}

Object Progress(Arguments args) {
  const szl::Progress progress = Unwrap<Driver>(args[0]).job().progress();
  using Count = unsigned long long;
  return Own(Py_BuildValue("KKK", Count{progress.records}, Count{progress.bytes},
                           Count{progress.total_bytes.value_or(0)}));
}

Object Describe(Arguments args) {
  const JobSpec spec = SpecOf(args[0], args[1]);
  const Description description = Check(WithoutGil([&] { return DescribeInputs(spec); }));
  const Object fields = Own(PyList_New(0));
  for (const DescribedField& field : description.fields) {
    const Object each =
        Own(Py_BuildValue("OOdO", ToPython(field.name).get(), ToPython(field.type).get(),
                          field.present, ToPython(field.example).get()));
    PyList_Append(fields.get(), each.get());
  }
  return Own(PyTuple_Pack(3, ToPython(description.format).get(), fields.get(),
                          ToPython(description.text).get()));
}

}  // namespace szl::python
