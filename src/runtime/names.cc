#include "runtime/names.h"

#include <utf8proc.h>

#include "runtime/utf8.h"

namespace szl {
namespace {

enum class Role : uint8_t { kNone, kStart, kRest };

Role RoleOfFirst(std::string_view bytes) {
  if (ValidSequenceLength(bytes) == 0) return Role::kNone;
  if (bytes[0] == '_') return Role::kStart;
  const utf8proc_property_t& property =
      *utf8proc_get_property(static_cast<utf8proc_int32_t>(DecodeCharacter(bytes.data())));
  if (property.ignorable != 0) return Role::kNone;  // It would be invisible.
  switch (property.category) {
    case UTF8PROC_CATEGORY_LU:
    case UTF8PROC_CATEGORY_LL:
    case UTF8PROC_CATEGORY_LT:
    case UTF8PROC_CATEGORY_LM:
    case UTF8PROC_CATEGORY_LO:
      return Role::kStart;
    case UTF8PROC_CATEGORY_MN:
    case UTF8PROC_CATEGORY_MC:
    case UTF8PROC_CATEGORY_ND:
      return Role::kRest;
    default:
      return Role::kNone;
  }
}

}  // namespace

size_t SizeOfWord(std::string_view bytes) {
  size_t size = 0;
  while (RoleOfFirst(bytes.substr(size)) != Role::kNone) size += SequenceLength(bytes[size]);
  return size;
}

bool StartsName(std::string_view bytes) { return RoleOfFirst(bytes) == Role::kStart; }

}  // namespace szl
