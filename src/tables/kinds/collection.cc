// collection: every element, in input order.
#include "tables/kinds/collection.h"

#include "tables/kinds/built_in.h"
#include "tables/type_rules.h"

namespace szl {
namespace {

class CollectionEntry final : public SzlTabEntry {
 public:
  explicit CollectionEntry(const SzlType& element) : element_(element) {}

  void Add(const SzlEmit& emit) override {
    SzlEncoder out(items_);
    out.PutNext();
    out.PutEncoded(emit.element);
  }

  void Flush(std::string& state) override {
    SzlEncoder out(state);
    out.PutEncoded(items_);
    out.PutEnd();
  }

  Status Merge(std::string_view state) override {
    SzlDecoder in(state);
    while (in.GetNext()) in.GetEncoded(element_);
    SZL_RETURN_IF_ERROR(in.Finish());
    items_.append(state.substr(0, state.size() - 1));
    return {};
  }

  void Results(SzlResults& results) override {
    for (SzlDecoder in(items_); in.GetNext();) results.AddRow().PutEncoded(in.GetEncoded(element_));
  }

  void Clear() override { items_.clear(); }
  size_t Memory() const override { return sizeof *this + items_.capacity(); }

 private:
  const SzlType& element_;
  std::string items_;  // An encoded array, without its end.
};

}  // namespace

std::unique_ptr<SzlTabEntry> NewCollectionEntry(const SzlType& element) {
  return std::make_unique<CollectionEntry>(element);
}

CollectionWriter::CollectionWriter(const SzlTableType& type, bool writes_to_mill)
    : SzlTabWriter(type, {ElementColumn(type)}), writes_to_mill_(writes_to_mill) {}

std::unique_ptr<SzlTabEntry> CollectionWriter::CreateEntry() const {
  return NewCollectionEntry(type().element.type);
}

WriterOrError CreateCollection(const SzlTableType& type) {
  return std::make_unique<CollectionWriter>(type, /*writes_to_mill=*/true);
}

}  // namespace szl
