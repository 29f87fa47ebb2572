// How libszl reports failure: by value, with a message for the user.
#pragma once

#include <optional>
#include <string>
#include <type_traits>
#include <utility>

// Marks what the shared library and the szl program export.
#define SZL_EXPORT __attribute__((visibility("default")))

namespace sawzall {

// Success, or the cause of a failure.
class [[nodiscard]] Status {
 public:
  Status() = default;
  static Status Error(std::string message) { return Status(std::move(message)); }

  bool ok() const { return ok_; }
  // Empty on success.
  const std::string& message() const { return message_; }

 private:
  explicit Status(std::string message) : ok_(false), message_(std::move(message)) {}

  bool ok_ = true;
  std::string message_;
};

// A value, or the failure that prevented it. Dereference it only when ok().
template <class T>
class [[nodiscard]] Result {
 public:
  template <class U = T>
    requires std::is_convertible_v<U, T>
  Result(U&& value) : value_(std::in_place, std::forward<U>(value)) {}
  Result(Status failure) : status_(std::move(failure)) {}

  bool ok() const { return value_.has_value(); }
  const Status& status() const { return status_; }

  T& operator*() & { return *value_; }
  const T& operator*() const& { return *value_; }
  T&& operator*() && { return *std::move(value_); }
  T* operator->() { return &*value_; }
  const T* operator->() const { return &*value_; }

 private:
  std::optional<T> value_;
  Status status_;
};

}  // namespace sawzall
