// Examining, reading and writing one file of LocalStorage.
#pragma once

#include "common/storage/storage.h"

namespace millrace {

// Describes `name` in the open folder `folder_fd`, and calls it `path`. Follows links.
absl::StatusOr<FileInfo> ExamineLocal(int folder_fd, const char* name, std::string path);

absl::StatusOr<std::unique_ptr<Reader>> OpenLocal(const std::string& path, const ReadRange& range);

struct LocalWrite {
  std::string path;
  std::string final_path;  // If set, Close renames the file to this.
  pb::Receipt receipt;     // What Close returns, with the size filled in.
  bool durable = true;
};
absl::StatusOr<std::unique_ptr<Writer>> CreateLocal(LocalWrite write);

}  // namespace millrace
