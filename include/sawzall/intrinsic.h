// Makes a C++ function callable from Sawzall:
//
//   int64_t Vowels(std::string_view word);
//   REGISTER_SZL_INTRINSIC(vowels, Vowels, "Counts the vowels in a word.");
//
// Parameters and results may be bool, int64_t, uint64_t, double, std::string_view or std::string
// (for `string`), Bytes, Time and Fingerprint. A function that returns Result<T> of one of them
// gives an undefined value when it fails. All threads call it at once.
#pragma once

#include <bit>
#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

#include "sawzall/registration.h"
#include "sawzall/status.h"
#include "sawzall/type.h"

namespace sawzall {

struct Bytes {
  std::string data;
};

struct Time {
  uint64_t microseconds = 0;  // Since the start of 1970 in UTC.
};

struct Fingerprint {
  uint64_t bits = 0;
};

// What the templates below turn a function into. Not for direct use.
namespace untyped {

struct Argument {
  uint64_t bits = 0;
  std::string_view text;
};

struct Returned {
  uint64_t bits = 0;
  std::string text;
};

struct Intrinsic {
  std::string name;
  std::string doc;
  std::vector<SzlType::Kind> parameters;
  SzlType::Kind result = SzlType::Kind::kInt;
  std::function<Status(const Argument* arguments, Returned& result)> call;
};

SZL_EXPORT Status Register(Intrinsic intrinsic);

template <class T>
constexpr SzlType::Kind KindOf() {
  using Kind = SzlType::Kind;
  if constexpr (std::is_same_v<T, bool>)
    return Kind::kBool;
  else if constexpr (std::is_same_v<T, int64_t>)
    return Kind::kInt;
  else if constexpr (std::is_same_v<T, uint64_t>)
    return Kind::kUint;
  else if constexpr (std::is_same_v<T, double>)
    return Kind::kFloat;
  else if constexpr (std::is_same_v<T, Time>)
    return Kind::kTime;
  else if constexpr (std::is_same_v<T, Fingerprint>)
    return Kind::kFingerprint;
  else if constexpr (std::is_same_v<T, Bytes>)
    return Kind::kBytes;
  else {
    static_assert(std::is_same_v<T, std::string> || std::is_same_v<T, std::string_view>,
                  "Sawzall has no such type; an `int` is int64_t");
    return Kind::kString;
  }
}

template <class T>
T Unpack(const Argument& argument) {
  if constexpr (std::is_same_v<T, bool>)
    return argument.bits != 0;
  else if constexpr (std::is_same_v<T, Bytes>)
    return {std::string(argument.text)};
  else if constexpr (KindOf<T>() == SzlType::Kind::kString)
    return T(argument.text);
  else
    return std::bit_cast<T>(argument.bits);
}

template <class T>
struct Packer {
  static constexpr SzlType::Kind kKind = KindOf<T>();

  static Status Pack(T value, Returned& result) {
    if constexpr (std::is_same_v<T, bool>)
      result.bits = value ? 1 : 0;
    else if constexpr (std::is_same_v<T, Bytes>)
      result.text = std::move(value.data);
    else if constexpr (kKind == SzlType::Kind::kString)
      result.text = std::move(value);
    else
      result.bits = std::bit_cast<uint64_t>(value);
    return {};
  }
};

template <class T>
struct Packer<Result<T>> : Packer<T> {
  static Status Pack(Result<T> value, Returned& result) {
    return value.ok() ? Packer<T>::Pack(*std::move(value), result) : value.status();
  }
};

template <class R, class... Parameters>
Intrinsic Describe(std::string name, std::function<R(Parameters...)> function, std::string doc) {
  auto call = [function = std::move(function)](const Argument* arguments, Returned& result) {
    return [&]<size_t... kIndex>(std::index_sequence<kIndex...>) {
      return Packer<R>::Pack(function(Unpack<std::decay_t<Parameters>>(arguments[kIndex])...),
                             result);
    }(std::index_sequence_for<Parameters...>());
  };
  return {std::move(name),
          std::move(doc),
          {KindOf<std::decay_t<Parameters>>()...},
          Packer<R>::kKind,
          std::move(call)};
}

}  // namespace untyped

// Adds a function or lambda, for programs compiled afterwards. It hides a built-in function of the
// same name. Fails if one of that name has been added before, or is a part of the language, as
// `def` and `len` are.
template <class Function>
Status RegisterIntrinsic(std::string name, Function function, std::string doc = {}) {
  return untyped::Register(
      untyped::Describe(std::move(name), std::function(std::move(function)), std::move(doc)));
}

}  // namespace sawzall

// The same at namespace scope, as in a plugin.
#define REGISTER_SZL_INTRINSIC(name, callable, doc)        \
  SZL_REGISTER_AT_STARTUP(szl_registered_intrinsic_##name, \
                          ::sawzall::RegisterIntrinsic(#name, callable, doc))
