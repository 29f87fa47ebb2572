#include "query/bind/scope.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <set>

#include "base/suggest.h"
#include "formats/field_names.h"
#include "query/bind/barrier.h"
#include "query/bind/context.h"
#include "query/bind/fields.h"

namespace szl::query {
namespace {

const NamedOperand* FindNamed(std::span<const NamedOperand> columns, std::string_view name) {
  auto found = std::ranges::find(columns, name, &NamedOperand::name);
  if (found == columns.end()) {
    found = std::ranges::find_if(
        columns, [&](const NamedOperand& column) { return NameFinds(name, column.name); });
  }
  return found == columns.end() ? nullptr : &*found;
}

const NamedOperand* FindImplicit(const Scope& scope, std::string_view name) {
  const auto found = std::ranges::find(scope.implicit, name, &NamedOperand::name);
  return found == scope.implicit.end() ? nullptr : &*found;
}

bool HasSampled(const Scope& scope, std::string_view name) {
  if (scope.record == nullptr) return false;
  const SchemaField* field = scope.record->schema->Find(name);
  return field != nullptr && field->name != scope.hidden;
}

bool MayHave(const Schema& schema, std::string_view name) {
  return schema.is_positional ? PositionNamed(name).has_value() : !schema.is_closed;
}

// The records of a plain log have no fields but their words, so they are shown as their lines.
bool IsPlainText(const Schema& schema) { return schema.is_positional && !schema.format->cells; }

void ListNames(const Scope& scope, std::vector<std::string_view>& names) {
  if (scope.outer != nullptr) ListNames(*scope.outer, names);
  if (scope.record != nullptr && IsPlainText(*scope.record->schema)) {
    names.insert(names.end(), {"line", "field[0]", "field[1]"});
  } else if (scope.record != nullptr) {
    for (const SchemaField& field : scope.record->schema->fields) names.push_back(field.name);
  }
  for (const NamedOperand& column : scope.columns) names.push_back(column.name);
}

// The fields of the records, or of the text that an `extract` has read.
std::vector<NamedOperand> ColumnsOfRecord(Context& context, const Scope& scope) {
  const BindOptions& options = context.options;
  PlanTraits& traits = context.plan.traits;
  const Schema& schema = *scope.record->schema;
  const bool is_input = &schema == options.schema;
  traits.needs_all_fields |= is_input;
  const std::vector<SchemaField>* fields = &schema.fields;
  bool is_open = !schema.is_closed;
  if (is_open && schema.records_name_fields && options.survey != FieldSurvey::kNever) {
    const size_t number = traits.surveyed_texts.size();
    traits.surveyed_texts.push_back({schema.converter, is_input});
    if (options.survey == FieldSurvey::kNow)
      return {{fmt::format("{}{}", kSurveyedText, number), {.term = scope.text}}};
    if (options.survey == FieldSurvey::kDone) fields = &options.surveyed_fields[number];
    is_open = is_input && options.survey != FieldSurvey::kDone;
  }
  if (is_open && !is_input) {
    context.Fail(context.tokens.back().span,
                 "the fields of the extracted text may differ from row to row, so name those "
                 "that you want in a further stage, as in `| level, msg`");
  }
  traits.lists_open_fields |= is_open;
  std::vector<NamedOperand> columns;
  for (const SchemaField& field : *fields) {
    if (field.name == scope.hidden) continue;
    // A row whose extracted text lacks the field keeps the one that it had.
    const bool may_show_outer = !schema.is_closed && !is_input && IsKnown(*scope.outer, field.name);
    columns.push_back({field.name, may_show_outer ? *FindColumn(context, scope, field.name)
                                                  : MemberOf(context, *scope.record, field)});
  }
  return columns;
}

}  // namespace

bool IsKnown(const Scope& scope, std::string_view name) {
  return FindNamed(scope.columns, name) != nullptr || HasSampled(scope, name) ||
         (scope.outer != nullptr && IsKnown(*scope.outer, name));
}

bool IsSureToHave(const Scope& scope, std::string_view name) {
  return FindNamed(scope.columns, name) != nullptr ||
         (HasSampled(scope, name) && scope.record->schema->is_closed) ||
         (scope.outer != nullptr && IsSureToHave(*scope.outer, name));
}

bool AreWholeRecords(const Scope& scope) {
  return scope.columns.empty() &&
         (scope.outer == nullptr ? scope.record != nullptr
                                 : scope.record == nullptr && AreWholeRecords(*scope.outer));
}

std::optional<Operand> FindColumn(Context& context, const Scope& scope, std::string_view name,
                                  Span span) {
  if (const NamedOperand* column = FindNamed(scope.columns, name)) return column->value;
  if (HasSampled(scope, name)) {
    context.plan.traits.names_known_field |= scope.record->schema == context.options.schema;
    return MemberOf(context, *scope.record, name);
  }
  if (const NamedOperand* column = context.wants_field ? nullptr : FindImplicit(scope, name)) {
    if (name != kWholeLine && MayHave(*scope.record->schema, name))
      context.unhidden_names.try_emplace(std::string(name), span);
    return column->value;
  }

  std::optional<Operand> outer;
  if (scope.outer != nullptr) outer = FindColumn(context, *scope.outer, name, span);
  if (outer && scope.carrier != nullptr) outer = Carry(context, *scope.carrier, *outer, name);
  if (scope.record == nullptr || name == kWholeLine || !MayHave(*scope.record->schema, name))
    return outer;
  Operand own = MemberOf(context, *scope.record, name);
  if (!outer) return own;
  outer->span = span;
  return FirstPresent(context, *own.field, *outer);
}

bool HasWritten(const Scope& scope, std::string_view written) {
  return std::ranges::count(scope.columns, written, &NamedOperand::written) != 0 ||
         (scope.outer != nullptr && HasWritten(*scope.outer, written));
}

std::optional<Operand> FindWritten(Context& context, const Scope& scope, std::string_view written) {
  const auto found = std::ranges::find(scope.columns, written, &NamedOperand::written);
  if (found != scope.columns.end()) return found->value;
  if (scope.outer == nullptr) return std::nullopt;
  const std::optional<Operand> outer = FindWritten(context, *scope.outer, written);
  return outer && scope.carrier != nullptr ? Carry(context, *scope.carrier, *outer, "value")
                                           : outer;
}

std::vector<NamedOperand> AllColumns(Context& context, const Scope& scope) {
  std::vector<NamedOperand> all;
  if (scope.outer != nullptr) all = AllColumns(context, *scope.outer);
  if (scope.carrier != nullptr) {
    for (NamedOperand& column : all)
      column.value = Carry(context, *scope.carrier, column.value, column.name);
  }

  std::map<std::string, size_t> earlier;
  for (size_t i = 0; i < all.size(); ++i) earlier[all[i].name] = i;
  const auto add = [&](NamedOperand column) {
    const auto hidden = earlier.find(column.name);
    (hidden == earlier.end() ? all.emplace_back() : all[hidden->second]) = std::move(column);
  };
  if (scope.record != nullptr && IsPlainText(*scope.record->schema)) {
    add({"line", FindImplicit(scope, kWholeLine)->value});
  } else if (scope.record != nullptr) {
    std::ranges::for_each(ColumnsOfRecord(context, scope), add);
  }
  std::ranges::for_each(scope.columns, add);
  for (size_t i = 0; i < scope.leading_columns; ++i) {
    const auto column = std::ranges::find(all, scope.columns[i].name, &NamedOperand::name);
    std::rotate(all.begin() + static_cast<std::ptrdiff_t>(i), column, column + 1);
  }
  return all;
}

std::string AdviseOnName(const Scope& scope, std::string_view name) {
  constexpr size_t kMostListed = 30;
  std::vector<std::string_view> names;
  ListNames(scope, names);
  std::set<std::string_view> listed;
  std::erase_if(names, [&](std::string_view name) { return !listed.insert(name).second; });
  if (const auto nearest = NearestName(name, names))
    return fmt::format("did you mean `{}`?", *nearest);
  if (names.empty() || names.size() > kMostListed) return "`szl describe` lists the fields";
  const Schema* schema = scope.record != nullptr ? scope.record->schema : nullptr;
  const bool lacks_header = schema != nullptr && schema->is_positional && schema->format->cells;
  return fmt::format("there {} {}{}", names.size() == 1 ? "is only" : "are", fmt::join(names, ", "),
                     lacks_header ? "; if the first row is a header, give --force_header" : "");
}

const Scope& ScopeOfRecords(Context& context) {
  TermPool& terms = context.terms;
  const Schema& schema = *context.options.schema;
  const auto part = [&](Kind kind, const char* name) {
    return terms.Refer(terms.NewVariable(name), BasicType(kind));
  };
  const Span whole = Join(context.tokens.front().span, context.tokens.back().span);
  const Term* input = part(Kind::kBytes, "input");
  const Operand line = {.term = terms.Call(Kind::kVerbatim, "verbatim", {input})};

  Scope& scope = context.scopes.emplace_back(Scope{.is_unchanged = true});
  scope.record =
      &ConvertedRecord(context, schema, "record", input, /*may_not_match=*/false, whole).field;
  scope.text = input;
  scope.implicit = {{"line", line},
                    {std::string(kWholeLine), line},
                    {"input", {.term = input}},
                    {"input_key", {.term = part(Kind::kBytes, "input_key")}},
                    {"input_file", {.term = part(Kind::kString, "input_file")}}};
  if (schema.is_positional) {
    scope.implicit.push_back({"field", MemberOf(context, *scope.record, "field")});
  } else if (schema.has_lines && !schema.format->cells) {
    const Schema& words = context.schemas.emplace_back(*SchemaOfFormat("words", {}));
    const OpenField& record = ConvertedRecord(context, words, "words", input, false, whole).field;
    scope.implicit.push_back({"field", MemberOf(context, record, "field")});
  }
  return scope;
}

}  // namespace szl::query
