// What a path with no scheme means to the `hadoop` command.
#pragma once

#include <string>

#include "common/status.h"

namespace millrace::hadoop {

// As QualifyPath, but with no default file system a bare path is refused: it was most likely
// written for HDFS, and must not reach the local disk.
absl::StatusOr<std::string> Qualify(const std::string& typed, const std::string& default_fs);

bool IsBare(const std::string& typed);

// A qualified path as Hadoop would show it, which is in the form of the path that led to it.
std::string AsTyped(const std::string& path, const std::string& typed,
                    const std::string& default_fs);

}  // namespace millrace::hadoop
