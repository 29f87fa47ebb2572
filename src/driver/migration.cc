#include "driver/migration.h"

#include <absl/strings/str_join.h>

#include <algorithm>

#include "formats/schema.h"
#include "query/migration/guesses.h"
#include "query/migration/old_tables.h"
#include "query/query.h"
#include "tables/describe.h"

namespace szl {
namespace {

Status CannotMigrate(const JobSpec& spec, const Lineage& saved, const Status& cause) {
  return Error(
      "cannot {} the query `{}`, which szl 1.1 saved: {}; `szl info` lists its tables, and `szl "
      "dump --table_output=NAME` prints one",
      spec.query ? "resume" : "answer", saved.query.text, cause.message());
}

Result<std::string> WriteFinisher(const migration::OldQuery& query, const LibraryOptions& library) {
  SZL_ASSIGN_OR_RETURN(Schema schema, SchemaOfFormat("json"));
  const std::string text = query.StandIn(schema);
  const CheckedQuery checked = CheckQuery(
      text, {.schema = &schema, .library = library, .is_migrated = true}, {.library = library});
  if (!checked.program->ok) return Error("{}", checked.program->diagnostics[0].message);
  return checked.finisher;
}

}  // namespace

Result<std::optional<Migration>> Migration::Begin(const JobSpec& spec, Results& earlier) {
  QueryRecord& record = earlier.lineage.query;
  if (spec.e || spec.program || !record.is_from_release_1_1()) return std::optional<Migration>();
  if (spec.query && !IsSameQuery(*spec.query, record.text)) {
    return Error(
        "cannot resume {}: szl 1.1 began it with the query `{}`, and no other can go on from it",
        spec.resume, record.text);
  }
  if (!record.finisher.empty()) return std::optional<Migration>();

  const auto old = std::make_shared<const Results>(earlier);
  const auto begin = [&]() -> Result<std::optional<Migration>> {
    SZL_ASSIGN_OR_RETURN(migration::OldQuery query, migration::OldQuery::Of(*old));
    if (spec.query) {
      SZL_ASSIGN_OR_RETURN(const migration::Guesses guesses, migration::Guesses::Of(record));
      record.rewritten = query.Rewritten();
      record.input_flags =
          absl::StrJoin(guesses.InputFlags(), std::string(1, QueryRecord::kFlagSeparator));
    } else {
      SZL_ASSIGN_OR_RETURN(record.finisher,
                           WriteFinisher(query, LibraryOptionsOf(spec, old->lineage)));
    }
    return std::optional(Migration(old, std::move(query)));
  };
  Result<std::optional<Migration>> begun = begin();
  if (!begun.ok()) return CannotMigrate(spec, old->lineage, begun.status());
  return begun;
}

Status Migration::Finish(const JobSpec& spec, const Program& program, Results& earlier) const {
  const auto convert = [&]() -> Result<ResultTable> {
    const TableDeclaration& first =
        *std::ranges::find(program.tables(), false, &TableDeclaration::is_predeclared);
    SZL_ASSIGN_OR_RETURN(const SzlTableType type, DescribeTable(*first.type, std::nullopt));
    SZL_ASSIGN_OR_RETURN(ResultTable groups, StoredTable(first.name, type.Serialize()));
    return migration::ConvertTables(query_, std::move(groups), ResultOptionsOf(spec));
  };
  Result<ResultTable> groups = convert();
  if (!groups.ok()) return CannotMigrate(spec, old_->lineage, groups.status());
  earlier.tables = {*std::move(groups)};
  // Unless the query is being resumed, --save and merging keep 1.1's own tables, so that the result
  // still merges with others of 1.1.
  if (!spec.query) earlier.unfinished = old_;
  return {};
}

}  // namespace szl
