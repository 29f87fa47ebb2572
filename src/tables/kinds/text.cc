// text: strings or bytes that go straight to the output.
#include "tables/kinds/built_in.h"
#include "tables/kinds/collection.h"
#include "tables/type_rules.h"

namespace szl {

WriterOrError CreateText(const SzlTableType& type) {
  if (!type.indices.empty()) return Error("`text` takes no indices");
  const SzlType::Kind element = type.element.type.kind;
  if (element != SzlType::Kind::kString && element != SzlType::Kind::kBytes) {
    return BadElement(type, "a string or bytes");
  }
  return std::make_unique<CollectionWriter>(type, /*writes_to_mill=*/false);
}

}  // namespace szl
