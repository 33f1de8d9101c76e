#pragma once

#include <stdexcept>
#include <string>
#include <string_view>

namespace gfxstack::util {

// The job cannot be done. `help` says what the user can do about it.
class Error : public std::runtime_error {
 public:
  explicit Error(const std::string& message, std::string help = {})
      : std::runtime_error(message), help_(std::move(help)) {}

  const std::string& help() const { return help_; }

  // The same error, told as "context: message".
  Error within(std::string_view context) const { return Error(std::string(context) + ": " + what(), help_); }

 private:
  std::string help_;
};

// Bytes that break their format. Whoever knows what they were part of decides whether that ends the job.
class FormatError : public Error {
 public:
  using Error::Error;
};

// "doing: the text of errno".
Error errno_error(std::string_view doing);

}  // namespace gfxstack::util
