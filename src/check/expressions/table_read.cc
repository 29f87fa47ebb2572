// `t[k]` in a `finally` block, and the type of a key's result.
#include <algorithm>
#include <utility>

#include "check/constructs.h"
#include "check/walk.h"
#include "results/table_reader.h"
#include "tables/describe.h"

namespace szl::check {
namespace {

// From a table's public types back to the compiler's.
class ResultTyper {
 public:
  ResultTyper(CheckContext& context, const Type& table, const SzlTableType& described)
      : context_(context), table_(table), described_(described) {}

  // The element and the weight keep the types that the program gave them, names and tags included.
  const Type* TypeOf(const SzlType& type) {
    if (type == described_.element.type && !table_.has_format) return table_.element.type;
    if (described_.weight && type == described_.weight->type) return table_.weight.type;

    std::vector<Field> parts;
    for (const SzlField& field : type.fields) parts.push_back({field.name, TypeOf(field.type)});
    switch (type.kind) {
      case SzlType::Kind::kArray:
        return context_.types().ArrayOf(parts[0].type);
      case SzlType::Kind::kMap:
        return context_.types().MapOf(parts[0].type, parts[1].type);
      case SzlType::Kind::kTuple:
        return MakeTuple(context_, std::move(parts));
      case SzlType::Kind::kOptional:
        return context_.types().OptionalOf(parts[0].type);
      default:
        return BasicType(CompilerKind(type.kind));
    }
  }

 private:
  CheckContext& context_;
  const Type& table_;
  const SzlTableType& described_;
};

Result<const Type*> ResultTypeOf(CheckContext& context, const Type& table) {
  if (table.destination != Destination::kAggregator) return Error("its emits are written at once");
  // A static may compute the parameter, but no kind's columns depend on it.
  const tree::Expr* parameter = context.table_code[&table].parameter;
  const Constant* constant = parameter == nullptr ? nullptr : ConstantOf(parameter);
  SZL_ASSIGN_OR_RETURN(const SzlTableType described,
                       DescribeTable(table, constant == nullptr ? 1 : constant->bits));
  SZL_ASSIGN_OR_RETURN(const auto writer, SzlTabWriter::CreateSzlTabWriter(described));
  if (!writer->WritesToMill()) return Error("its emits are written at once");
  return ResultTyper(context, table, described).TypeOf(TypeOfResult(*writer));
}

}  // namespace

std::optional<ReadableTable> CheckReadable(CheckContext& context, const tree::Expr* table) {
  const std::string name = context.Quote(table->span);
  const auto number = context.table_numbers.find(tree::VariableOf(table));
  if (!context.at.is_in_finally) {
    context.Error(table->span,
                  "{} is a table; is `emit` missing? Only a `finally` block can read a table",
                  name);
  } else if (number == context.table_numbers.end()) {
    context.Error(table->span, "a table can be read only by its own name, and {} is not that",
                  name);
  } else if (const Result<const Type*> result = ResultTypeOf(context, *table->type); !result.ok()) {
    context.Error(table->span, "{} cannot be read: {}", name, result.status().message());
  } else {
    return ReadableTable{number->second, *result};
  }
  return std::nullopt;
}

const tree::Expr* CheckTableLookup(CheckContext& context, const tree::Expr* table,
                                   std::span<const ast::Expr* const>& subscripts) {
  const std::vector<Field>& indices = table->type->fields;
  const size_t wanted = std::max<size_t>(indices.size(), 1);
  const auto taken = subscripts.first(std::min(wanted, subscripts.size()));
  subscripts = subscripts.subspan(taken.size());
  const Span span = taken.back()->span;
  const std::optional<ReadableTable> readable = CheckReadable(context, table);
  if (!readable) return context.build.Error(span);
  if (table->type->table_kind == "rows") {
    return context.Error(span,
                         "{} has a row for each emit, and no keys to look up; walk it with `for`",
                         context.Quote(table->span));
  }

  const auto fits = [&](const ast::Expr* expr) {
    const auto& subscript = std::get<ast::Subscript>(expr->node);
    return (subscript.begin == nullptr) == indices.empty() && subscript.end == nullptr;
  };
  if (taken.size() < wanted || !std::ranges::all_of(taken, fits)) {
    std::string form(context.Text(table->span));
    for (const Field& index : indices) {
      form += fmt::format("[{}]", index.name.empty() ? "key" : index.name);
    }
    return context.Error(span, "a result of {} is written `{}{}`", context.Quote(table->span), form,
                         indices.empty() ? "[]" : "");
  }

  const Detour detour(context);
  context.at.subscripted = nullptr;
  tree::Exprs key;
  for (size_t i = 0; i < indices.size(); ++i) {
    const ast::Expr& index = *std::get<ast::Subscript>(taken[i]->node).begin;
    key.push_back(Require(context, CheckExpr(context, index), indices[i].type,
                          "this index of " + context.Quote(table->span)));
  }
  return context.build.Expr(
      span, readable->result,
      tree::ReadTable{tree::ReadTable::What::kResultOfKey, readable->number, std::move(key)});
}

}  // namespace szl::check
