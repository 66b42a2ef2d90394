// Regular expressions in RE2's syntax, which match in linear time.
#pragma once

#include <mr/internal/host.h>

#include <array>
#include <string_view>

namespace mr {

// Make it once, as a member of the job. A pattern that does not compile fails the job.
class Pattern {
 public:
  explicit Pattern(std::string_view pattern) {
    using internal::host;
    if (host != nullptr) compiled_ = internal::OrStop(host->compile_pattern(host->self, pattern));
  }

  // Whether it matches anywhere in `text`. If so, each of `groups` is set to what the next pair of
  // brackets matched.
  template <std::same_as<std::string_view>... Groups>
  bool Search(std::string_view text, Groups&... groups) const {
    std::array<abi::Bytes, sizeof...(groups)> found;
    if (!internal::host->match(compiled_, text, found.data(), found.size())) return false;
    [[maybe_unused]] size_t next = 0;
    ((groups = found[next++]), ...);
    return true;
  }

 private:
  void* compiled_ = nullptr;
};

}  // namespace mr
