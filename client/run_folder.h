// The private folder of one run on the embedded cluster.
#pragma once

#include <string>

#include "common/file.h"

namespace millrace {

// It is removed on destruction or, if the process is killed, by the same user's next run.
class RunFolder {
 public:
  // Makes it under $TMPDIR.
  static absl::StatusOr<RunFolder> Make();

  const std::string& path() const { return folder_.path(); }
  // A Unix socket's path is limited to 107 bytes, and this name for the folder is always short.
  std::string short_path() const { return fmt::format("/proc/self/fd/{}", lock_.fd()); }

 private:
  RunFolder(File lock, TemporaryFolder folder)
      : lock_(std::move(lock)), folder_(std::move(folder)) {}

  File lock_;
  TemporaryFolder folder_;
};

}  // namespace millrace
