// Reading the JSON in which WebHDFS answers. `path` is the URL that was asked about.
#pragma once

#include <string>
#include <vector>

#include "common/storage/storage.h"

namespace millrace {

absl::StatusOr<FileInfo> ParseFileStatus(const std::string& path, const std::string& json);

// Adds a whole listing, or one page of one, to `entries`. Returns whether more pages follow.
absl::StatusOr<bool> ParseListing(const std::string& path, const std::string& json,
                                  std::vector<FileInfo>& entries);

absl::StatusOr<std::vector<Block>> ParseBlocks(const std::string& path, const std::string& json);
absl::StatusOr<std::string> ParseLocation(const std::string& path, const std::string& json);
absl::StatusOr<bool> ParseWantsTrash(const std::string& path, const std::string& json);

// Both are empty if the answer is not of this kind.
struct HdfsException {
  std::string name;
  std::string message;  // Its first line.
};
HdfsException ParseException(const std::string& json);

}  // namespace millrace
