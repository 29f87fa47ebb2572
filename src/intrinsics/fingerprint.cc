// A fingerprint takes in 32 bits at a time. Each step multiplies the state by one prime and the
// input by another, and XORs them; the primes are the first sixteen above 2^32, taken in turn.
#include "intrinsics/fingerprint.h"

#include "intrinsics/groups.h"
#include "intrinsics/nesting.h"
#include "runtime/arrays.h"
#include "runtime/maps.h"
#include "runtime/number.h"
#include "types/spelling.h"

namespace szl {
namespace {

constexpr uint64_t kSeed = 0xE87B36BE6E2E58DC;

constexpr uint64_t Prime(size_t index) {
  constexpr uint16_t kExcess[] = {15,  61,  75,  81,  91,  93,  163, 181,
                                  201, 217, 243, 247, 253, 265, 267, 273};
  return (uint64_t{1} << 32) + kExcess[index % 16];
}

constexpr uint64_t Absorb(uint64_t state, uint64_t input, size_t index) {
  return state * Prime(index) ^ input * Prime(index + 8);
}

constexpr uint64_t OfWord(uint64_t word, uint64_t state = kSeed) {
  return Absorb(Absorb(state, word << 32, 0), word >> 32, 1);
}

uint64_t LittleEndian(const char* bytes, size_t size) {
  uint64_t word = 0;
  for (size_t i = 0; i < size; ++i) word |= uint64_t{static_cast<uint8_t>(bytes[i])} << 8 * i;
  return word;
}

uint64_t OfText(std::string_view text) {
  uint64_t state = kSeed;
  size_t index = 0;
  for (; text.size() >= 4; text.remove_prefix(4)) {
    state = Absorb(state, LittleEndian(text.data(), 4), index++);
  }
  return text.empty() ? state : Absorb(state, LittleEndian(text.data(), text.size()), index);
}

constexpr uint64_t kOfNothing = OfWord(0);
constexpr uint64_t kOfAbsent = OfWord(Value::kAbsent, kOfNothing);

// Fingerprints values of any type, as deep as kMaxValueNesting.
class Fingerprinter {
 public:
  uint64_t Of(const Type& type, const Value& value, int depth) {
    too_deep_ = too_deep_ || depth > kMaxValueNesting;
    if (too_deep_) return 0;
    switch (type.kind) {
      case Kind::kString:
      case Kind::kBytes:
      case Kind::kVerbatim:
        return OfText(value.text());
      case Kind::kNumber: {
        const Value number = Number(value).Canonical().value();
        return CombineFingerprints(OfWord(number.word), number.extent);
      }
      case Kind::kOptional:
        return value.is_absent() ? kOfAbsent : Of(type.plain(), value, depth);
      case Kind::kArray:
        return OfArray(*type.element.type, value, depth + 1);
      case Kind::kMap:
        return OfMap(type, value, depth + 1);
      case Kind::kTuple:
        return OfTuple(type, value, depth + 1);
      case Kind::kFunction:
        return CombineFingerprints(OfWord(value.word), value.extent);
      default:
        return OfWord(value.word);
    }
  }

  bool too_deep() const { return too_deep_; }

 private:
  uint64_t OfArray(const Type& element, const Value& array, int depth) {
    uint64_t print = kOfNothing;
    for (size_t i = 0; i < array.size(); ++i) {
      print = CombineFingerprints(print, Of(element, ElementAt(array, element, i), depth));
    }
    return print;
  }

  // The order of the entries does not matter.
  uint64_t OfMap(const Type& type, const Value& map, int depth) {
    uint64_t print = kOfNothing;
    for (const MapEntry& entry : MapEntries(map)) {
      print ^= CombineFingerprints(Of(*type.key.type, entry.key, depth),
                                   Of(*type.element.type, entry.value, depth));
    }
    return print;
  }

  uint64_t OfTuple(const Type& type, const Value& tuple, int depth) {
    uint64_t print = kOfNothing;
    for (size_t i = 0; i < type.fields.size(); ++i) {
      const uint64_t field = IsEndlessDefault(type, tuple, i)
                                 ? kOfNothing
                                 : Of(*type.fields[i].type, tuple.fields()[i], depth);
      print = CombineFingerprints(print, field);
    }
    return print;
  }

  bool too_deep_ = false;
};

Routine BindFingerprintOf(const CallSite& site) {
  const Type* type = site.arguments[0].type;
  if (type->is_scalar()) {
    return MakeRoutine([](Context&, const Value* args, Value& result) {
      result = Value::Uint(OfWord(args[0].word));
    });
  }
  if (type->is_text()) {
    return MakeRoutine([](Context&, const Value* args, Value& result) {
      result = Value::Uint(OfText(args[0].text()));
    });
  }
  return MakeRoutine([type](Context& context, const Value* args, Value& result) {
    Fingerprinter fingerprinter;
    result = Value::Uint(fingerprinter.Of(*type, args[0], 0));
    return !fingerprinter.too_deep() || NestedTooDeeply(context);
  });
}

Status ValidateFingerprintOf(const CallSite& site) {
  const Type& type = *site.arguments[0].type;
  if (type.kind != Kind::kTable && type.kind != Kind::kVoid) return {};
  return Error("a value of type {} has no fingerprint", Spell(type));
}

}  // namespace

uint64_t CombineFingerprints(uint64_t a, uint64_t b) { return OfWord(a, b); }

std::vector<Intrinsic> FingerprintIntrinsics() {
  return {
      {"fingerprintof", "(value: T): fingerprint",
       "A 64-bit hash of the value, the same on every machine and in every release. A string has "
       "the fingerprint of its UTF-8 bytes. That of a function holds only within one record. It is "
       "not a cryptographic hash.",
       Effect::kPure, BindFingerprintOf, ValidateFingerprintOf},
  };
}

}  // namespace szl
