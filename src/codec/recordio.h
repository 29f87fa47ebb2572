// A recordio file is a series of records, each preceded by its size as a varint. It has no header.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

namespace szl {

inline constexpr size_t kMaxRecordPrefixSize = 10;

struct RecordPrefix {
  size_t size = 0;           // 0 if the bytes end inside the prefix.
  uint64_t record_size = 0;  // UINT64_MAX if the prefix is not a 64-bit varint.
};

inline RecordPrefix ReadRecordPrefix(std::string_view bytes) {
  uint64_t record_size = 0;
  for (size_t i = 0; i < bytes.size(); ++i) {
    const auto byte = static_cast<uint8_t>(bytes[i]);
    if (i + 1 == kMaxRecordPrefixSize && byte > 1) return {i + 1, UINT64_MAX};
    record_size |= uint64_t{byte & 0x7FU} << 7 * i;
    if (byte < 0x80) return {i + 1, record_size};
  }
  return {};
}

// Appends the prefix and the record.
inline void AppendRecordio(std::string_view record, std::string& out) {
  size_t size = record.size();
  for (; size >= 0x80; size >>= 7) out += static_cast<char>(size | 0x80);
  out += static_cast<char>(size);
  out += record;
}

}  // namespace szl
