// What a shell does with files, on any storage. Paths are qualified (see QualifyPath), and a
// `pattern` is a path or a glob that matches hidden names too. No match is kNotFound.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "common/storage/storage.h"

namespace millrace {

// Each matching file, and each matching folder's entries, sorted by name. With `recursive`, a
// sub-folder's entries follow it.
absl::StatusOr<std::vector<FileInfo>> ListFiles(const std::string& pattern, bool recursive);

// Passes on the bytes of each matching file, as they are stored. A folder gives its files that are
// not hidden, so a job's output gives its parts in order.
absl::Status ReadFiles(const std::string& pattern,
                       const std::function<absl::Status(std::string_view)>& consume);

// Copies files and whole folders into `target` if it is a folder, or else one of them to `target`.
// Missing folders are made. Each file appears whole or not at all. Without `overwrite`, a file that
// is in the way gives kAlreadyExists before anything is copied.
absl::Status CopyFiles(const std::vector<std::string>& patterns, const std::string& target,
                       bool overwrite);

// Makes a file of all that can be read from `fd`.
absl::Status CopyStream(int fd, const std::string& target, bool overwrite);

// The same choice of place as CopyFiles. It renames where it can, and never replaces anything.
absl::Status MoveFiles(const std::vector<std::string>& patterns, const std::string& target);

// Refuses a folder unless `recursive`, and a root folder always. There is no trash.
absl::Status RemoveFiles(const std::string& pattern, bool recursive);

// The size of a file, or of all the files under a folder.
absl::StatusOr<uint64_t> TotalSize(const FileInfo& file);

// "drwxr-xr-x".
std::string FormatPermissions(const FileInfo& file);

}  // namespace millrace
