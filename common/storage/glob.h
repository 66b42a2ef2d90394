// Finding files by patterns such as logs/2024-{01,02}-??/*.gz.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "common/storage/storage.h"

namespace millrace {

enum class HiddenNames : uint8_t { kSkip, kMatch };

// What `path` names if that exists, or else the files and folders that match it as a pattern,
// sorted by path. A folder that exists is taken literally too. No match at all is kNotFound.
absl::StatusOr<std::vector<FileInfo>> Glob(const std::string& path, HiddenNames hidden);

// Matches one name against *, ?, [a-c], [!a] and backslash escapes. A character is a UTF-8
// sequence, or else a byte. An unclosed [ stands for itself.
bool MatchesWildcards(std::string_view pattern, std::string_view name);

}  // namespace millrace
