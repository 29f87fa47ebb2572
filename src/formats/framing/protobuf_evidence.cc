// recordio has no magic number, and any byte could be a size. But it is unlikely by chance that, in
// several records in a row, the protobuf fields end exactly where the record does.
#include "formats/framing/protobuf_evidence.h"

#include <isa-l/crc.h>

#include <algorithm>
#include <cstring>

#include "codec/proto/wire.h"
#include "codec/recordio.h"

namespace szl {
namespace {

constexpr size_t kConvincingRecords = 4;

// Null if no whole field starts at `p`.
const char* EndOfField(const char* p, const char* end) {
  uint64_t tag = 0;
  uint64_t payload = 0;
  p = ReadVarint(p, end, tag);
  if (p == nullptr || tag > UINT32_MAX || NumberOf(tag) == 0) return nullptr;
  switch (WireTypeOf(static_cast<uint32_t>(tag))) {
    case WireType::kVarint:
      return ReadVarint(p, end, payload);
    case WireType::kFixed32:
      return ReadFixed<uint32_t>(p, end, payload);
    case WireType::kFixed64:
      return ReadFixed<uint64_t>(p, end, payload);
    case WireType::kDelimited:
      p = ReadVarint(p, end, payload);
      return p != nullptr && payload <= static_cast<size_t>(end - p) ? p + payload : nullptr;
    default:
      return nullptr;
  }
}

bool IsWholeMessage(std::string_view record) {
  const char* p = record.data();
  const char* const end = p + record.size();
  while (p != nullptr && p != end) p = EndOfField(p, end);
  return p == end;
}

// Text too can pass for messages: 33 spaces are one.
bool HasControlCharacter(std::string_view record) {
  return std::ranges::any_of(record, [](uint8_t c) { return c < '\t' || (c > '\r' && c < ' '); });
}

}  // namespace

bool LooksLikeRecordio(std::string_view head) {
  size_t binary_records = 0;
  while (!head.empty() && binary_records < kConvincingRecords) {
    const auto [prefix_size, record_size] = ReadRecordPrefix(head);
    if (prefix_size == 0 || record_size > head.size() - prefix_size) return false;
    const std::string_view record = head.substr(prefix_size, record_size);
    if (!IsWholeMessage(record)) return false;
    binary_records += HasControlCharacter(record) ? 1 : 0;
    head.remove_prefix(prefix_size + record_size);
  }
  return binary_records != 0;
}

uint32_t MaskedCrc(std::string_view bytes) {
  // NOLINTNEXTLINE(cppcoreguidelines-pro-type-const-cast): ISA-L only reads it.
  auto* const data = reinterpret_cast<unsigned char*>(const_cast<char*>(bytes.data()));
  return std::rotr(~crc32_iscsi(data, static_cast<int>(bytes.size()), ~0U), 15) + 0xa282'ead8;
}

bool LooksLikeTfrecord(std::string_view head) {
  if (head.size() < 12) return false;
  uint32_t crc = 0;
  std::memcpy(&crc, &head[8], sizeof crc);
  return crc == MaskedCrc(head.substr(0, 8));
}

bool HasFourByteSizes(std::string_view head, size_t flag_bytes, std::endian order) {
  size_t records = 0;
  for (; records < kConvincingRecords && head.size() > flag_bytes + 4; ++records) {
    if (head.substr(0, flag_bytes).find_first_not_of('\0') != std::string_view::npos) return false;
    uint32_t size = 0;
    std::memcpy(&size, &head[flag_bytes], sizeof size);
    if (order == std::endian::big) size = __builtin_bswap32(size);
    head.remove_prefix(flag_bytes + 4);
    if (size > head.size()) return records > 1;
    if ((size == 0 && records == 0) || !IsWholeMessage(head.substr(0, size))) return false;
    head.remove_prefix(size);
  }
  return records == kConvincingRecords || (records != 0 && head.empty());
}

}  // namespace szl
