#include "api/results_access.h"
#include "arrow/export.h"
#include "os/resources.h"
#include "output/print.h"
#include "python/binding.h"
#include "results/ranking.h"

namespace szl::python {
namespace {

std::optional<uint64_t> LimitOf(PyObject* limit) {
  return limit == Py_None ? std::nullopt : std::optional(NumberOf(limit));
}

// `time` makes a datetime of microseconds. Arrays in a map's key are tuples, which can be hashed.
Object Decode(const SzlType& type, SzlDecoder& in, PyObject* time, bool is_key = false) {
  using Kind = SzlType::Kind;
  if (const std::optional<std::string_view> present = TakeOptional(type, in)) {
    SzlDecoder value(*present);
    return present->empty() ? None() : Decode(PresentType(type), value, time, is_key);
  }
  switch (type.kind) {
    case Kind::kBool:
      return Own(PyBool_FromLong(in.GetBool() ? 1 : 0));
    case Kind::kInt:
      return Own(PyLong_FromLongLong(in.GetInt()));
    case Kind::kUint:
    case Kind::kFingerprint:
      return Own(PyLong_FromUnsignedLongLong(in.GetUint()));
    case Kind::kFloat:
      return Own(PyFloat_FromDouble(in.GetFloat()));
    case Kind::kTime:
      return Own(PyObject_CallFunction(time, "K", static_cast<unsigned long long>(in.GetUint())));
    case Kind::kString:
      return ToPython(in.GetString());
    case Kind::kBytes: {
      const std::string bytes = in.GetBytes();
      return Own(PyBytes_FromStringAndSize(bytes.data(), std::ssize(bytes)));
    }
    case Kind::kMap: {
      Object map = Own(PyDict_New());
      while (in.GetNext()) {
        const Object key = Decode(type.fields[0].type, in, time, /*is_key=*/true);
        if (PyDict_SetItem(map.get(), key.get(), Decode(type.fields[1].type, in, time).get()) != 0)
          throw Raised();
      }
      return map;
    }
    default: {
      Object items = Own(PyList_New(0));
      const bool is_tuple = type.kind == Kind::kTuple;
      for (size_t i = 0; is_tuple ? i < type.fields.size() : in.GetNext(); ++i) {
        const Object item = Decode(type.fields[is_tuple ? i : 0].type, in, time, is_key);
        if (PyList_Append(items.get(), item.get()) != 0) throw Raised();
      }
      return is_tuple || is_key ? Own(PyList_AsTuple(items.get())) : std::move(items);
    }
  }
}

Object ListOf(const auto& items, auto text_of) {
  Object list = Own(PyList_New(0));
  for (const auto& item : items)
    PyList_Append(list.get(), ToPython(std::invoke(text_of, item)).get());
  return list;
}

}  // namespace

Object Load(Arguments args) {
  const std::vector<std::string> paths = TextsOf(args[0]);
  auto results = std::make_unique<sawzall::Results>();
  results->set_threads(AvailableCores());
  results->set_force(args[1] == Py_True);
  Check(WithoutGil([&] { return results->Load(paths); }));
  return Wrap(std::move(results));
}

Object Merge(Arguments args) {
  auto merged = std::make_unique<sawzall::Results>(Unwrap<sawzall::Results>(args[0]));
  const auto& other = Unwrap<sawzall::Results>(args[1]);
  merged->set_force(args[2] == Py_True);
  Check(WithTables([&] { return merged->Merge(other); }));
  return Wrap(std::move(merged));
}

Object Save(Arguments args) {
  const auto& results = Unwrap<sawzall::Results>(args[0]);
  const std::string path = TextOf(args[1]);
  Check(WithTables([&] { return results.Save(path); }));
  return None();
}

Object TableNames(Arguments args) {
  return ListOf(Unwrap<sawzall::Results>(args[0]).table_names(), std::identity());
}

Object Read(Arguments args) {
  const auto& results = Unwrap<sawzall::Results>(args[0]);
  const std::string name = TextOf(args[1]);
  const std::vector<std::string> sort = TextsOf(args[2]);
  const std::optional<uint64_t> limit = LimitOf(args[3]);
  return Wrap(std::make_unique<Rows>(
      Check(WithTables([&] { return ResultsAccess::Read(results, name, sort, limit); }))));
}

Object ColumnNames(Arguments args) {
  return ListOf(Unwrap<Rows>(args[0]).columns().all, &SzlColumn::name);
}

Object CountRows(Arguments args) {
  const Rows& rows = Unwrap<Rows>(args[0]);
  size_t count = 0;
  Check(WithTables([&] {
    RowCursor cursor(rows);
    while (cursor.Next()) ++count;
    return cursor.status();
  }));
  return Own(PyLong_FromSize_t(count));
}

Object ListRows(Arguments args) {
  const Rows& rows = Unwrap<Rows>(args[0]);
  std::string encoded;
  Check(WithTables([&] {
    SzlEncoder out(encoded);
    RowCursor cursor(rows);
    while (cursor.Next()) {
      out.PutNext();
      for (const std::string_view cell : cursor.cells()) out.PutEncoded(cell);
    }
    out.PutEnd();
    return cursor.status();
  }));
  SzlDecoder in(encoded);
  return Decode({SzlType::Kind::kArray, {{"", rows.columns().RowType()}}}, in, args[1]);
}

Object ArrowStream(Arguments args) {
  const Rows& rows = Unwrap<Rows>(args[0]);
  return Wrap(std::make_unique<Owned<ArrowArrayStream>>(
                  WithTables([&] { return ExportRows(rows, &tables_mutex); })),
              kArrowStreamCapsule);
}

Object Render(Arguments args) {
  const Results& results = ResultsAccess::Contents(Unwrap<sawzall::Results>(args[0]));
  std::vector<ResultTable> tables;
  for (const std::string& name : TextsOf(args[1]))
    tables.push_back(*Check(FindTable(results, name)));
  const std::string& zone = results.lineage.zone();
  const OutputOptions options = {
      .format = Check(ParseOutputFormat(TextOf(args[2]))),
      .zone = TimeZone::Find(zone.empty() ? "UTC" : zone).value_or(TimeZone::Utc()),
      .sort = TextsOf(args[3]),
      .limit = LimitOf(args[4]),
      .resources = WithDefaults({})};
  std::string text;
  Check(WithTables([&] {
    return PrintTables(tables, /*threads=*/1, options, [&](std::string_view part) {
      text += part;
      return Status();
    });
  }));
  return ToPython(text);
}

}  // namespace szl::python
