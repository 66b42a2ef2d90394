// Include this in the tests of a job that uses mr::Pattern, and link them with -lre2.
#pragma once

#include <mr/testing/attempt.h>
#include <re2/re2.h>

#include <memory>
#include <string>
#include <vector>

namespace mr::internal {

inline TestPattern CompileWithRe2(std::string_view text) {
  const auto pattern = std::make_shared<RE2>(std::string(text), RE2::Quiet);
  if (!pattern->ok()) return nullptr;
  return [pattern](std::string_view line, std::span<abi::Bytes> groups) {
    std::vector<re2::StringPiece> found(groups.size() + 1);
    if (!pattern->Match({line.data(), line.size()}, 0, line.size(), RE2::UNANCHORED, found.data(),
                        static_cast<int>(found.size()))) {
      return false;
    }
    for (size_t i = 0; i < groups.size(); ++i) {
      groups[i] = std::string_view(found[i + 1].data(), found[i + 1].size());
    }
    return true;
  };
}

inline const bool kTestsHavePatterns = (compile_test_pattern = CompileWithRe2, true);

}  // namespace mr::internal
