#include "client/run_folder.h"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <filesystem>

#include "worker/agent/work_folders.h"

namespace millrace {
namespace {

namespace fs = std::filesystem;

// A run makes this file in its folder once it holds the folder's lock.
constexpr char kMark[] = "embedded-cluster";

void RemoveIfAbandoned(const fs::path& path) {
  const absl::StatusOr<File> folder = File::Open(path, O_RDONLY | O_DIRECTORY | O_NOFOLLOW);
  struct stat mark;
  if (folder.ok() && fstatat(folder->fd(), kMark, &mark, AT_SYMLINK_NOFOLLOW) == 0 &&
      mark.st_uid == geteuid() && flock(folder->fd(), LOCK_EX | LOCK_NB) == 0) {
    RemoveTree(path);
  }
}

}  // namespace

absl::StatusOr<RunFolder> RunFolder::Make() {
  ASSIGN_OR_RETURN(TemporaryFolder folder, TemporaryFolder::Make());
  const fs::path path = folder.path();
  ASSIGN_OR_RETURN(File lock, File::Open(path, O_RDONLY | O_DIRECTORY));
  if (flock(lock.fd(), LOCK_EX) != 0) return SystemError("cannot lock {}", folder.path());
  RETURN_IF_ERROR(File::Open(path / kMark, O_WRONLY | O_CREAT).status());

  std::error_code ignored;
  for (const auto& entry : fs::directory_iterator(path.parent_path(), ignored)) {
    if (entry.path().filename().string().starts_with("millrace-")) RemoveIfAbandoned(entry.path());
  }
  return RunFolder(std::move(lock), std::move(folder));
}

}  // namespace millrace
