// Assertions on absl::Status.
#pragma once

#include <gtest/gtest.h>

#include <stdexcept>

#include "common/status.h"

#define ASSERT_OK(expression) ASSERT_EQ((expression), absl::OkStatus())
#define EXPECT_OK(expression) EXPECT_EQ((expression), absl::OkStatus())

namespace millrace {

// The value, or an exception that fails the test with the error.
template <class T>
T Must(absl::StatusOr<T> result) {
  if (!result.ok()) throw std::runtime_error(result.status().ToString());
  return *std::move(result);
}

}  // namespace millrace
