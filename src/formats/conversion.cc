#include "formats/conversion.h"

#include <algorithm>

#include "codec/json/plan.h"
#include "formats/columnar/row_conversion.h"
#include "formats/field_names.h"
#include "formats/piece_reader.h"
#include "formats/tuple_conversion.h"
#include "intrinsics/conversion.h"
#include "runtime/maps.h"
#include "runtime/strings.h"
#include "types/search.h"
#include "types/spelling.h"

namespace szl {
namespace {

// Gives each field that is present, under its own name.
class MapConversion {
 public:
  MapConversion(const Format& format, const CallSite& site)
      : reader_(format, site, nullptr), kind_(site.result->element.type->plain().kind) {}

  bool operator()(Context& context, const Value* args, Value& result) {
    if (!reader_.Parse(context, args[0])) return false;
    const RecordParser& parser = reader_.parser();
    if (parser.fields() == RecordParser::Fields::kUnnamed)
      return context.Undefined("the row has no header to name its cells");
    Heap& heap = context.heap;
    Value map;
    for (size_t i = 0; i < parser.names().size(); ++i) {
      Value value;
      const auto outcome = reader_.Read(context, i, kind_, true, value);
      if (outcome == PieceReader::Outcome::kAbsent) continue;
      if (outcome == PieceReader::Outcome::kInvalid) {
        heap.Release(map);
        return context.Undefined(ComplaintAbout(kind_, parser.pieces()[i]), parser.pieces()[i],
                                 ListColumns({&parser.names()[i], 1}));
      }
      const Value name_bytes = CopyBytes(heap, parser.names()[i]);
      const Value name = DecodeUtf8(heap, name_bytes);
      heap.Release(
          std::exchange(FindOrAddInMap(heap, map, *BasicType(Kind::kString), name), value));
      heap.Release(name);
      heap.Release(name_bytes);
    }
    result = map;
    return true;
  }

 private:
  PieceReader reader_;
  Kind kind_;
};

Status CheckTarget(const Type& type, const Format& format) {
  if (type.kind == Kind::kMap && type.key.type->kind == Kind::kString &&
      type.element.type->plain().is_simple())
    return {};
  const Type& tuple = type.plain();
  if (tuple.kind != Kind::kTuple) {
    return Error("text in the format `{}` converts to a tuple or a map from strings, not to {}",
                 format.name, Spell(type));
  }
  for (size_t i = 0; i < tuple.fields.size(); ++i) {
    const Type& field = *tuple.fields[i].type;
    if (FindPart(field, IsBeyondJson) != nullptr) {
      return Error("the format `{}` cannot fill {}, whose type is {}", format.name,
                   NameOfField(tuple, i), Spell(field));
    }
  }
  return {};
}

}  // namespace

const Format* FormatOfConversion(const CallSite& site) {
  if (!site.arguments[0].type->is_text() || site.arguments.size() < 2) return nullptr;
  const Argument& name = site.arguments[1];
  const Format* format =
      name.type->kind == Kind::kString && name.constant ? FindFormat(name.constant->text) : nullptr;
  const bool converts = format != nullptr && (format->new_parser != nullptr || format->columnar);
  return converts && !site.result->plain().is_simple() ? format : nullptr;
}

Status CheckAnyConversion(const CallSite& site) {
  const Format* const format = FormatOfConversion(site);
  if (format == nullptr) return CheckConversion(site);
  if (format->columnar) return CheckRowConversion(site);
  SZL_RETURN_IF_ERROR(CheckTarget(*site.result, *format));
  if (!format->takes_pattern && site.arguments.size() > 2)
    return Error("the format `{}` takes no parameter", format->name);
  if (format->takes_pattern &&
      (site.arguments.size() != 3 || site.arguments[2].type->kind != Kind::kString ||
       !site.arguments[2].constant)) {
    return Error("the format `{}` needs a constant pattern after its name", format->name);
  }
  const Type& tuple = site.result->plain();
  const bool is_tuple = tuple.kind == Kind::kTuple;
  SZL_ASSIGN_OR_RETURN(const std::unique_ptr<RecordParser> parser,
                       format->new_parser(ParserOptionsOf(site, is_tuple ? &tuple : nullptr)));
  if (!is_tuple || parser->fields() != RecordParser::Fields::kFixed) return {};
  const ColumnMatch match = MatchColumns(tuple, parser->names());
  const auto missing = std::ranges::find(match.columns, ColumnMatch::kNone);
  if (missing == match.columns.end()) return match.status;
  return Error("the format `{}` has no field {} here; it has {}", format->name,
               NameOfField(tuple, missing - match.columns.begin()), ListColumns(parser->names()));
}

Routine BindAnyConversion(const CallSite& site) {
  const Format* const format = FormatOfConversion(site);
  if (format == nullptr) return BindConversion(site);
  if (format->columnar) return BindRowConversion(site);
  if (site.result->kind == Kind::kMap) return MakeRoutine(MapConversion(*format, site));
  return BindTupleConversion(*format, site);
}

}  // namespace szl
