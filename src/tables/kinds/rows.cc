#include "tables/kinds/rows.h"

#include "tables/kinds/built_in.h"
#include "tables/kinds/collection.h"
#include "tables/type_rules.h"

namespace szl {
namespace {

std::vector<SzlColumn> RowColumns(const SzlTableType& type) {
  std::vector<SzlColumn> columns;
  for (const SzlField& index : type.indices) {
    columns.push_back({index.name.empty() ? "index" : index.name, index.type});
  }
  columns.push_back(ElementColumn(type));
  return columns;
}

class RowsWriter final : public SzlTabWriter {
 public:
  explicit RowsWriter(const SzlTableType& type)
      : SzlTabWriter(type, RowColumns(type)), row_{SzlType::Kind::kTuple, RowFields(type)} {}

  std::unique_ptr<SzlTabEntry> CreateEntry() const override { return NewCollectionEntry(row_); }
  bool Aggregates() const override { return false; }
  bool DependsOnOrder() const override { return false; }

 private:
  SzlType row_;
};

}  // namespace

std::vector<SzlField> RowFields(const SzlTableType& type) {
  std::vector<SzlField> fields = type.indices;
  fields.push_back(type.element);
  return fields;
}

WriterOrError CreateRows(const SzlTableType& type) { return std::make_unique<RowsWriter>(type); }

}  // namespace szl
