// What the REGISTER_SZL_ macros share. Not for direct use.
#pragma once

#include <string>

#include "sawzall/status.h"

// Every plugin refers to this symbol, whose name holds the version of szl's binary interface and,
// through std::string, that of the C++ library. So one that was built for another of either fails
// to load, before any of its code runs. The version is the SOVERSION of libszl.
namespace sawzall::abi_2 {

// A static initialiser has no caller to tell, so a `failure` that is not empty is printed, or else
// stops the command that is loading the plugin.
SZL_EXPORT bool ReportRegistration(const std::string& failure);

}  // namespace sawzall::abi_2

#define SZL_REGISTER_AT_STARTUP(variable, ...)  \
  [[maybe_unused]] static const bool variable = \
      ::sawzall::abi_2::ReportRegistration((__VA_ARGS__).message())
