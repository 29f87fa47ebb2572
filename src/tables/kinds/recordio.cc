// recordio: basic values that go straight to the output. The parameter has no effect.
#include "tables/kinds/built_in.h"
#include "tables/kinds/collection.h"
#include "tables/type_rules.h"

namespace szl {

WriterOrError CreateRecordio(const SzlTableType& type) {
  if (!type.indices.empty()) return Error("`recordio` takes no indices");
  if (type.element.type.kind > SzlType::Kind::kBytes) return BadElement(type, "of a basic type");
  return std::make_unique<CollectionWriter>(type, /*writes_to_mill=*/false);
}

}  // namespace szl
