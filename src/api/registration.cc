#include "sawzall/registration.h"

#include <cstdio>

namespace sawzall::abi_1 {

bool ReportRegistration(const std::string& failure) {
  if (!failure.empty()) std::fprintf(stderr, "szl: warning: %s\n", failure.c_str());
  return failure.empty();
}

}  // namespace sawzall::abi_1
