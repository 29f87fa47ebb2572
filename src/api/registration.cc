#include "sawzall/registration.h"

#include <cstdio>

#include "api/registration_failures.h"

namespace szl {
namespace {

thread_local Status* caught_registration_failure = nullptr;

}  // namespace

Status CatchRegistrationFailure(const std::function<void()>& load) {
  Status failure;
  caught_registration_failure = &failure;
  load();
  caught_registration_failure = nullptr;
  return failure;
}

}  // namespace szl

namespace sawzall::abi_2 {

bool ReportRegistration(const std::string& failure) {
  if (failure.empty()) return true;
  Status* const caught = szl::caught_registration_failure;
  if (caught == nullptr) {
    std::fprintf(stderr, "szl: error: %s\n", failure.c_str());
  } else if (caught->ok()) {
    *caught = Status::Error(failure);
  }
  return false;
}

}  // namespace sawzall::abi_2
