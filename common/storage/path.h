// Paths on any storage. As in Hadoop, a URL's path is literal: `%20` is three characters.
#pragma once

#include <string>
#include <string_view>

#include "common/status.h"

namespace millrace {

// Views of "scheme://authority/path". A local path has only the last.
struct PathParts {
  std::string_view scheme;
  std::string_view authority;
  std::string_view path;
};
PathParts SplitPath(std::string_view path);

inline bool IsUrl(std::string_view path) { return !SplitPath(path).scheme.empty(); }

// Turns a path as a user types it into one that Storage takes: absolute, with no file:// and no
// doubled or trailing slash. A bare path lies on `default_fs`, a URL, if that is set. A relative
// one starts from the working folder, or on HDFS from the user's home.
absl::StatusOr<std::string> QualifyPath(std::string_view typed, std::string_view default_fs = "");

std::string JoinPath(std::string_view folder, std::string_view name);
// Empty for a root.
std::string_view BaseName(std::string_view path);
// A root is its own parent.
std::string ParentOf(std::string_view path);

// Whether a folder's or a glob's entry of this name is left out of a job's input.
inline bool IsHidden(std::string_view name) {
  return name.starts_with('_') || name.starts_with('.');
}

// The name under which this process acts on HDFS: $HADOOP_USER_NAME, or else its user's.
std::string HadoopUser();

}  // namespace millrace
