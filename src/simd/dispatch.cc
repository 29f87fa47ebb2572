#include "simd/dispatch.h"

#include <algorithm>
#include <cstdlib>
#include <string_view>

namespace szl::simd {
namespace {

Level WidestLevel() {
#if defined(__x86_64__)
  __builtin_cpu_init();
  if (!__builtin_cpu_supports("avx2") || !__builtin_cpu_supports("bmi2") ||
      !__builtin_cpu_supports("pclmul"))
    return Level::kBaseline;
  // The processors that have VBMI2 are also those that do not slow their clock for AVX-512.
  return __builtin_cpu_supports("avx512vbmi2") ? Level::kAvx512 : Level::kAvx2;
#else
  return Level::kBaseline;
#endif
}

// The tests set SZL_VECTORS, to run the code that other processors get.
Level AllowedLevel() {
  const char* const variable = std::getenv("SZL_VECTORS");
  const std::string_view name = variable == nullptr ? "" : variable;
  return name == "baseline" ? Level::kBaseline : name == "avx2" ? Level::kAvx2 : Level::kAvx512;
}

}  // namespace

const Level kLevel = std::min(WidestLevel(), AllowedLevel());

}  // namespace szl::simd
