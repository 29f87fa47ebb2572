// Integers and fingerprints to and from bytes.
#include <algorithm>
#include <bit>

#include "intrinsics/conversion/basic.h"
#include "intrinsics/conversion/named_choice.h"

namespace szl {
namespace {

constexpr size_t kLongestVarint = 10;

// `Stored` has the size and signedness of the packed form.
template <class Stored, std::endian kOrder>
struct Fixed {
  static constexpr size_t Shift(size_t index) {
    return 8 * (kOrder == std::endian::little ? index : sizeof(Stored) - 1 - index);
  }

  static bool Pack(Context& context, const Value& number, Value& result) {
    if (static_cast<uint64_t>(static_cast<Stored>(number.word)) != number.word) {
      return context.Undefined("the number does not fit in 32 bits");
    }
    result = NewBytes(context.heap, sizeof(Stored));
    for (size_t i = 0; i < sizeof(Stored); ++i) {
      result.pointer<uint8_t>()[i] = static_cast<uint8_t>(number.word >> Shift(i));
    }
    return true;
  }

  static bool Unpack(Context& context, const Value& bytes, Value& result) {
    if (bytes.size() != sizeof(Stored)) {
      return context.Undefined("the encoding needs {0} bytes, not {1}", int64_t{sizeof(Stored)},
                               static_cast<int64_t>(bytes.size()));
    }
    uint64_t bits = 0;
    for (size_t i = 0; i < sizeof(Stored); ++i) {
      bits |= uint64_t{bytes.pointer<uint8_t>()[i]} << Shift(i);
    }
    result = Value::Uint(static_cast<Stored>(bits));
    return true;
  }
};

// Seven bits to a byte, lowest first. Zigzag first moves the sign to the lowest bit.
template <bool kZigzag>
struct Varint {
  static bool Pack(Context& context, const Value& number, Value& result) {
    uint64_t bits = kZigzag ? number.word << 1 ^ (0 - (number.word >> 63)) : number.word;
    char bytes[kLongestVarint];
    size_t size = 0;
    for (; bits >= 0x80; bits >>= 7) bytes[size++] = static_cast<char>(bits | 0x80);
    bytes[size++] = static_cast<char>(bits);
    result = CopyBytes(context.heap, {bytes, size});
    return true;
  }

  static bool Unpack(Context& context, const Value& bytes, Value& result) {
    uint64_t bits = 0;
    for (size_t i = 0; i < std::min(bytes.size(), kLongestVarint); ++i) {
      const uint64_t byte = bytes.pointer<uint8_t>()[i];
      bits |= (byte & 0x7F) << 7 * i;
      if (byte >= 0x80) continue;
      if (i + 1 != bytes.size()) break;
      result = Value::Uint(kZigzag ? bits >> 1 ^ (0 - (bits & 1)) : bits);
      return true;
    }
    return context.Undefined("{text} is not one whole varint", bytes.text());
  }
};

template <bool kPack, class Encoding>
constexpr ConvertFunction kConvert = kPack ? Encoding::Pack : Encoding::Unpack;

// A fingerprint takes no parameter, and so has the first of these.
template <bool kPack, class Half>
constexpr NamedChoice kEncodings[] = {
    {"fixed64-big", kConvert<kPack, Fixed<uint64_t, std::endian::big>>},
    {"fixed64-little", kConvert<kPack, Fixed<uint64_t, std::endian::little>>},
    {"fixed32-big", kConvert<kPack, Fixed<Half, std::endian::big>>},
    {"fixed32-little", kConvert<kPack, Fixed<Half, std::endian::little>>},
    {"szl", kConvert<kPack, Fixed<uint64_t, std::endian::big>>},
    {"varint", kConvert<kPack, Varint<false>>},
    {"zigzag", kConvert<kPack, Varint<true>>},
};

template <bool kPack>
Routine BindPacking(const CallSite& site, const Type& number) {
  if (number.kind == Kind::kInt) return BindChoice(site, kEncodings<kPack, int32_t>);
  return BindChoice(site, kEncodings<kPack, uint32_t>);
}

}  // namespace

Routine BindIntegerToBytes(const CallSite& site) {
  return BindPacking<true>(site, *site.arguments[0].type);
}

Routine BindBytesToInteger(const CallSite& site) { return BindPacking<false>(site, *site.result); }

}  // namespace szl
