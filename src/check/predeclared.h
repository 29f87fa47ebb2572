// The names that every program starts with, other than intrinsics.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>

#include "types/type.h"

namespace szl {

// The file that their declarations are said to be in.
inline constexpr std::string_view kPredeclaredFile = "<predeclared>";

struct Predeclared {
  enum class Form : uint8_t {
    kBasicType,
    kConstant,
    kAbsent,
    kRecordPart,
    kSource,  // The checker compiles its declaration.
  };

  Form form;
  std::string_view name;
  std::string_view doc;
  Kind kind = Kind::kVoid;
  uint64_t bits = 0;  // A constant's value, or a tree::RecordPart::Which.
  std::string_view source;
};

std::span<const Predeclared> AllPredeclared();

// As a program would write it, with no semicolon.
std::string DeclarationOf(const Predeclared& entry);

}  // namespace szl
