// The test jobs read lines of a key, a space and a value.
#pragma once

#include <mr/job.h>

inline std::pair<std::string_view, std::string_view> SplitPair(std::string_view line) {
  const size_t space = line.find(' ');
  if (space == line.npos) return {line, ""};
  return {line.substr(0, space), line.substr(space + 1)};
}
