#include "tables/stores/leaf_encoder.h"

#include <algorithm>
#include <array>
#include <cstring>
#include <string>
#include <utility>

#include "base/copy_text.h"
#include "runtime/maps.h"
#include "runtime/sink.h"
#include "runtime/tuples.h"
#include "simd/dispatch.h"
#include "tables/number_encoding.h"
#include "tables/packing.h"
#include "tables/presence.h"
#include "tables/type_rules.h"
#include "tables/verbatim_encoding.h"

namespace szl {
namespace {

using enum SzlType::Kind;

void AddLeafTypes(std::span<const SzlField> fields, std::vector<SzlType>& types) {
  for (const SzlField& field : fields) {
    if (field.type.kind == kTuple) {
      AddLeafTypes(field.type.fields, types);
    } else {
      types.push_back(field.type);
    }
  }
}

// Text up to this size is copied as one block, whatever its size, so no branch depends on that.
constexpr size_t kBlockCopySize = 32;
static_assert(kBlockCopySize <= kTextPadding);

// Whether padded text, of at most kBlockCopySize bytes, has none that a bytes value would escape.
template <class Chunk>
[[gnu::always_inline]] inline bool NeedsNoEscape(const char* text, size_t size) {
  return (Chunk(text).AtMost(kEscape) & ((uint64_t{1} << size) - 1)) == 0;
}

// The most that PutPadded writes: an optional's byte, a block of text, and the end of that text.
constexpr size_t kPaddedLeafRoom = kBlockCopySize + 2;

// All of a leaf's type that PutPadded needs, in a form that can stay in registers.
struct LeafShape {
  static LeafShape Of(const SzlType& type) { return {type.plain().kind, type.is_optional()}; }

  SzlType::Kind kind;
  bool is_optional;
};

// Writes the commonest leaves, and returns the address after. Returns null for any other leaf. Text
// must be padded.
template <class Chunk>
[[gnu::always_inline]] inline char* PutPadded(LeafShape shape, const Value& value, char* out) {
  if (shape.is_optional) {
    *out++ = value.is_absent() ? 1 : 0;
    if (value.is_absent()) return out;
  }
  const SzlType::Kind kind = shape.kind;
  if (kind == kString || kind == kBytes) [[likely]] {
    // An empty text has no address, and so no padding.
    const size_t size = value.size();
    if (size - 1 >= kBlockCopySize) {
      *out = '\0';
      return size == 0 ? out + 1 : nullptr;
    }
    if (kind == kBytes && !NeedsNoEscape<Chunk>(value.pointer<char>(), size)) return nullptr;
    std::memcpy(out, value.pointer<char>(), kBlockCopySize);
    out[size] = '\0';
    return out + size + 1;
  }
  if (IsSigned(kind)) [[likely]]
    return out + PackInt(value.as_int()).Store(out);
  if (kind == kBool) {
    *out = value.as_bool() ? 1 : 0;
    return out + 1;
  }
  if (kind == kNumber)
    return IsSmallWhole(Number(value)) ? out + PackSmallWhole(Number(value)).Store(out) : nullptr;
  if (kind == kFloat) return out + PackFloat(value.as_float()).Store(out);
  if (kind > kString) return nullptr;
  return out + PackUint(value.as_uint()).Store(out);
}

}  // namespace

std::vector<SzlType> LeafTypes(std::span<const SzlField> fields) {
  std::vector<SzlType> types;
  AddLeafTypes(fields, types);
  return types;
}

inline char* LeafEncoder::Reserve(size_t at, size_t size) {
  if (at + size > buffer_.size()) [[unlikely]] {
    buffer_.resize(at + size + kTextPadding);
  }
  return buffer_.data() + at;
}

[[gnu::always_inline]] inline size_t LeafEncoder::Put(size_t at, const SzlType& type,
                                                      const Value& value) {
  const auto put = [&](const Packed& packed) {
    return at + packed.Store(Reserve(at, sizeof packed.bits));
  };
  if (type.kind == kString) {
    const size_t size = value.size();
    if (size < sizeof(Packed::bits)) return put({LoadShort(value.pointer<char>(), size), size + 1});
    CopyText(value.text(), Reserve(at, size));
    return PutByte(at + size, '\0');
  }
  if (IsSigned(type.kind)) return put(PackInt(value.as_int()));
  if (type.kind == kFloat) return put(PackFloat(value.as_float()));
  if (type.kind == kBool) return put({value.as_bool(), 1});
  if (type.kind < kString) return put(PackUint(value.as_uint()));
  return PutComposite(at, type, value);
}

std::string_view LeafEncoder::Encode(const Value* leaves) {
  size_t size = 0;
  for (const SzlType& type : types_) size = Put(size, type, *leaves++);
  return {buffer_.data(), size};
}

template <class Chunk, size_t kLeaves>
[[gnu::always_inline]] inline size_t LeafEncoder::PutPaddedRows(std::span<const Value* const> rows,
                                                                size_t first) {
  // Any store of a char may change any member, so all that the loop needs is copied first.
  const size_t leaves = kLeaves != 0 ? kLeaves : types_.size();
  std::array<LeafShape, kLeaves> shapes = {};
  for (size_t i = 0; i < kLeaves; ++i) shapes[i] = LeafShape::Of(types_[i]);
  const size_t room = rows.size() * leaves * kPaddedLeafRoom;
  char* out = Reserve(0, room);
  std::string_view* encoded = encoded_.data();

  for (const Value* row : rows) {
    const char* begin = out;
#pragma GCC unroll 4
    for (size_t i = 0; i < leaves; ++i) {
      const Value& leaf = row[first + i];
      const LeafShape shape = kLeaves != 0 ? shapes[i] : LeafShape::Of(types_[i]);
      if (char* const end = PutPadded<Chunk>(shape, leaf, out)) [[likely]] {
        out = end;
        continue;
      }
      const size_t begin_offset = begin - buffer_.data();
      out = PutUnusual(out - buffer_.data(), types_[i], leaf, room);
      begin = buffer_.data() + begin_offset;
    }
    *encoded++ = {begin, out};
  }
  return out - buffer_.data();
}

[[gnu::noinline]] char* LeafEncoder::PutUnusual(size_t at, const SzlType& type, const Value& value,
                                                size_t room) {
  return Reserve(Put(at, type, value), room);
}

std::span<const std::string_view> LeafEncoder::EncodeAll(std::span<const Value* const> rows,
                                                         size_t first) {
  const size_t former_capacity = buffer_.capacity();
  if (encoded_.size() < rows.size()) encoded_.resize(rows.size());
  const std::span encoded(encoded_.data(), rows.size());
  const auto put_rows = [&]<class Chunk>() SZL_SIMD_KERNEL {
    switch (types_.size()) {
      case 1:
        return PutPaddedRows<Chunk, 1>(rows, first);
      case 2:
        return PutPaddedRows<Chunk, 2>(rows, first);
      case 3:
        return PutPaddedRows<Chunk, 3>(rows, first);
      case 4:
        return PutPaddedRows<Chunk, 4>(rows, first);
      default:
        return PutPaddedRows<Chunk, 0>(rows, first);
    }
  };
  if (rows.size() == 1) encoded[0] = Encode(rows[0] + first);
  Reserve(rows.size() == 1 ? encoded[0].size() : simd::Dispatch(put_rows), kTextPadding);
  // The buffer moves when it grows.
  if (const char* next = buffer_.data(); buffer_.capacity() != former_capacity) {
    for (std::string_view& text : encoded)
      text = {std::exchange(next, next + text.size()), text.size()};
  }
  return encoded;
}

size_t LeafEncoder::PutComposite(size_t at, const SzlType& type, const Value& value) {
  if (type.kind == kBytes || (type.kind == kVerbatim && IsSurelyEncodedAsBytes(value.text()))) {
    char* const start = Reserve(at, 2 * value.size() + 1);
    if (FindByteToEscape(value.text()) == value.size()) {
      *CopyText(value.text(), start) = '\0';
      return at + value.size() + 1;
    }
    return at + (WriteBytes(value.pointer<char>(), value.size(), start) - start);
  }
  if (type.is_optional())
    return value.is_absent() ? PutByte(at, 1) : Put(PutByte(at, 0), type.plain(), value);
  if (type.kind == kNumber || type.kind == kVerbatim) return PutRanked(at, type, value);
  if (type.kind == kMap) return PutMap(at, type, value);
  if (type.kind == kTuple) {
    const size_t count = ValueFieldCount(type);
    for (size_t i = 0; i < count; ++i) at = Put(at, type.fields[i].type, value.fields()[i]);
    ForEachFlaggedField(type, [&](size_t field) {
      at = PutByte(at, PresenceBit(count, field).IsSet(value) ? 1 : 0);
    });
    return at;
  }
  const SzlType& element = type.fields[0].type;
  const bool scalars = IsScalar(element);
  for (size_t i = 0; i < value.size(); ++i) {
    at = Put(PutByte(at, true), element, scalars ? Value{value.scalars()[i]} : value.elements()[i]);
  }
  return PutByte(at, false);
}

size_t LeafEncoder::PutRanked(size_t at, const SzlType& type, const Value& value) {
  scratch_.clear();
  SzlEncoder out(scratch_);
  if (type.kind == kNumber) {
    PutNumber(Number(value), out);
  } else if (const std::optional<Packed> digits = PackDigits(value.text())) {
    return at + digits->Store(Reserve(at, sizeof digits->bits));
  } else {
    out.PutVerbatim(value.text());
  }
  CopyText(scratch_, Reserve(at, scratch_.size()));
  return at + scratch_.size();
}

size_t LeafEncoder::PutMap(size_t at, const SzlType& type, const Value& map) {
  std::vector<std::pair<std::string, const Value*>> items;
  for (const MapEntry& entry : MapEntries(map)) {
    const size_t end = Put(at, type.fields[0].type, entry.key);
    items.emplace_back(std::string(buffer_.data() + at, end - at), &entry.value);
  }
  std::ranges::sort(items);
  // A map can hold NaN as a key many times, since it equals nothing. Here it is one key.
  const auto same_key = [](const auto& a, const auto& b) { return a.first == b.first; };
  items.erase(std::unique(items.begin(), items.end(), same_key), items.end());

  for (const auto& [key, value] : items) {
    at = PutByte(at, true);
    CopyText(key, Reserve(at, key.size()));
    at = Put(at + key.size(), type.fields[1].type, *value);
  }
  return PutByte(at, false);
}

size_t LeafEncoder::PutByte(size_t at, char byte) {
  *Reserve(at, 1) = byte;
  return at + 1;
}

}  // namespace szl
