// For our own bugs only. A faulty program gets a diagnostic, bad data an undefined value and
// failed I/O a Status.
#pragma once

namespace szl {

[[noreturn]] void AssertionFailed(const char* condition, const char* file, int line);

}  // namespace szl

#define SZL_ASSERT(condition) \
  ((condition) ? void() : ::szl::AssertionFailed(#condition, __FILE_NAME__, __LINE__))

#define SZL_UNREACHABLE() ::szl::AssertionFailed("unreachable", __FILE_NAME__, __LINE__)

// For hot paths: release builds leave it out.
#ifdef NDEBUG
#define SZL_DEBUG_ASSERT(condition) void(sizeof(!(condition)))
#else
#define SZL_DEBUG_ASSERT(condition) SZL_ASSERT(condition)
#endif
