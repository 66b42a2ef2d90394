// Making and passing on absl::Status. Messages are for users: they say what failed, where, and what
// to do about it.
#pragma once

#include <absl/status/status.h>
#include <absl/status/statusor.h>
#include <fmt/core.h>

#include <cerrno>
#include <string>
#include <utility>

namespace millrace {

// The request or the data is wrong, so trying again cannot help.
template <class... Args>
absl::Status Invalid(fmt::format_string<Args...> format, Args&&... args) {
  return absl::InvalidArgumentError(fmt::format(format, std::forward<Args>(args)...));
}

// Something failed that may work another time or in another place.
template <class... Args>
absl::Status Unavailable(fmt::format_string<Args...> format, Args&&... args) {
  return absl::UnavailableError(fmt::format(format, std::forward<Args>(args)...));
}

// The last system call failed. The message ends with errno's text, and the code follows errno.
template <class... Args>
absl::Status SystemError(fmt::format_string<Args...> format, Args&&... args) {
  const int error = errno;
  return absl::ErrnoToStatus(error, fmt::format(format, std::forward<Args>(args)...));
}

inline std::string Message(const absl::Status& status) { return std::string(status.message()); }

}  // namespace millrace

#define RETURN_IF_ERROR(expression)                                      \
  do {                                                                   \
    if (absl::Status failed = (expression); !failed.ok()) return failed; \
  } while (false)

// ASSIGN_OR_RETURN(auto file, Open(path)) unwraps an absl::StatusOr, or returns its error.
#define ASSIGN_OR_RETURN(target, expression) \
  MILLRACE_ASSIGN(MILLRACE_JOIN(result_, __LINE__), target, expression)

// NOLINTBEGIN(bugprone-macro-parentheses): `target` may be a declaration.
#define MILLRACE_ASSIGN(result, target, expression)    \
  auto result = (expression);                          \
  if (!result.ok()) return std::move(result).status(); \
  target = *std::move(result)
// NOLINTEND(bugprone-macro-parentheses)
#define MILLRACE_JOIN(a, b) MILLRACE_PASTE(a, b)
#define MILLRACE_PASTE(a, b) a##b
