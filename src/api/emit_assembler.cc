#include "api/emit_assembler.h"

#include <algorithm>
#include <utility>

namespace szl {
namespace {

using Group = EmitAssembler::Group;

std::string Join(Group group, std::vector<std::string> items) {
  if (group == Group::kMap) {
    std::vector<std::string> entries;
    for (size_t i = 0; i + 1 < items.size(); i += 2) entries.push_back(items[i] + items[i + 1]);
    std::ranges::sort(entries);  // By key, since no key is a prefix of another.
    items = std::move(entries);
  }
  const bool is_list = group == Group::kArray || group == Group::kMap;
  std::string joined;
  sawzall::SzlEncoder out(joined);
  for (const std::string& item : items) {
    if (is_list) out.PutNext();
    out.PutEncoded(item);
  }
  if (is_list) out.PutEnd();
  return joined;
}

}  // namespace

void EmitAssembler::Begin(Group group) {
  if (group == Group::kEmit) *this = {};
  open_.push_back({group});
}

void EmitAssembler::End(Group group) {
  if (open_.empty() || open_.back().group != group) return;
  std::string joined = Join(group, std::move(open_.back().items));
  open_.pop_back();
  (group == Group::kIndex     ? key
   : group == Group::kElement ? element
   : group == Group::kWeight  ? weight
                              : NewItem()) = std::move(joined);
}

sawzall::SzlEncoder EmitAssembler::Put() { return sawzall::SzlEncoder(NewItem()); }

std::string& EmitAssembler::NewItem() {
  return open_.empty() ? stray_ : open_.back().items.emplace_back();
}

}  // namespace szl
