// Reading a plugin or a side file, to ship it to the cluster.
#pragma once

#include <functional>
#include <string>
#include <string_view>

#include "common/status.h"

namespace millrace {

// Gives the file to `take` in chunks that fit a BlobChunk, at least one, until it returns false.
// `path` is as for Storage. Refuses a folder, or a file past the limit.
absl::Status ReadShippedFile(const std::string& path,
                             const std::function<bool(std::string_view chunk)>& take);

// The name by which the cluster knows the file's content.
absl::StatusOr<std::string> DigestShippedFile(const std::string& path);

}  // namespace millrace
