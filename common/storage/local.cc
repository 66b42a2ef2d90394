#include "common/storage/local.h"

#include <absl/cleanup/cleanup.h>
#include <dirent.h>
#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <filesystem>

#include "common/file.h"
#include "common/storage/local_file.h"
#include "common/storage/path.h"

namespace millrace {
namespace {

namespace fs = std::filesystem;

// The kernel drops the lock when its holder dies. It is on a file, as NFS cannot lock a folder.
class FileLock final : public OutputLock {
 public:
  explicit FileLock(File file) : file_(std::move(file)) {}

  absl::Status Release() override {
    const std::string path = file_.path();
    if (unlink(path.c_str()) != 0 && errno != ENOENT) return SystemError("cannot remove {}", path);
    file_ = File();
    rmdir(ParentOf(path).c_str());  // Fails if the next job has already moved in.
    return absl::OkStatus();
  }

 private:
  File file_;
};

absl::Status StatusOf(const std::error_code& error, std::string_view verb, std::string_view path) {
  return absl::ErrnoToStatus(error.value(), fmt::format("cannot {} {}", verb, path));
}

bool IsMountPoint(const std::string& path) {
  struct statx found;
  return statx(AT_FDCWD, path.c_str(), 0, 0, &found) == 0 &&
         (found.stx_attributes & STATX_ATTR_MOUNT_ROOT) != 0;
}

}  // namespace

absl::StatusOr<FileInfo> LocalStorage::Stat(const std::string& path) {
  return ExamineLocal(AT_FDCWD, path.c_str(), path);
}

absl::StatusOr<std::vector<FileInfo>> LocalStorage::List(const std::string& folder) {
  DIR* const stream = opendir(folder.c_str());
  if (stream == nullptr) return SystemError("cannot list {}", folder);
  const absl::Cleanup close_stream = [&] { closedir(stream); };
  std::vector<FileInfo> entries;
  while (true) {
    errno = 0;
    const dirent* const entry = readdir(stream);
    if (entry == nullptr) break;
    const std::string_view name = entry->d_name;
    if (name == "." || name == "..") continue;
    auto info = ExamineLocal(dirfd(stream), entry->d_name, JoinPath(folder, name));
    if (absl::IsNotFound(info.status())) continue;  // Removed just now.
    RETURN_IF_ERROR(info.status());
    entries.push_back(*std::move(info));
  }
  if (errno != 0) return SystemError("cannot list {}", folder);
  return entries;
}

absl::StatusOr<std::unique_ptr<Reader>> LocalStorage::Open(const std::string& path,
                                                           const ReadRange& range) {
  return OpenLocal(path, range);
}

absl::StatusOr<std::unique_ptr<Writer>> LocalStorage::Create(const std::string& path) {
  RETURN_IF_ERROR(MakeFolders(ParentOf(path)));
  return CreateLocal({.path = JoinPath(ParentOf(path), NewRunName(".draft")), .final_path = path});
}

absl::Status LocalStorage::MakeFolders(const std::string& path) {
  std::error_code error;
  fs::create_directories(path, error);
  return StatusOf(error, "create", path);
}

absl::Status LocalStorage::Remove(const std::string& path) {
  std::error_code error;
  // Attempts that have lost may still be adding and removing files in there.
  for (int tries = 0; tries < 10; ++tries) {
    fs::remove_all(path, error);
    if (error != std::errc::directory_not_empty && error != std::errc::no_such_file_or_directory) {
      break;
    }
  }
  return StatusOf(error, "remove", path);
}

absl::Status LocalStorage::Rename(const std::string& from, const std::string& to) {
  if (renameat2(AT_FDCWD, from.c_str(), AT_FDCWD, to.c_str(), RENAME_NOREPLACE) == 0) {
    return absl::OkStatus();
  }
  if (errno == EINVAL) {  // NFS takes no flags.
    if (access(to.c_str(), F_OK) == 0) {
      errno = EEXIST;
    } else if (rename(from.c_str(), to.c_str()) == 0) {
      return absl::OkStatus();
    }
  }
  return SystemError("cannot rename {} to {}", from, to);
}

absl::StatusOr<std::string> LocalStorage::PrepareOutput(const std::string& output) {
  // Links are followed, so that every way of naming the output meets the same lock.
  std::error_code error;
  const std::string real = fs::weakly_canonical(output, error);
  RETURN_IF_ERROR(StatusOf(error, "examine", output));
  ASSIGN_OR_RETURN(std::string path, QualifyPath(real));
  if (IsMountPoint(path)) {
    return Invalid(
        "the output {} is a mount point, which even --overwrite cannot replace; name a new folder "
        "inside it",
        path);
  }

  std::vector<std::string> gaining;  // The folders that gain an entry.
  for (std::string folder = ParentOf(path); !fs::exists(folder, error) && !error;) {
    folder = gaining.emplace_back(ParentOf(folder));
  }
  RETURN_IF_ERROR(MakeFolders(ParentOf(path)));
  for (const std::string& folder : gaining) RETURN_IF_ERROR(Sync(folder));
  return path;
}

absl::StatusOr<std::unique_ptr<OutputLock>> LocalStorage::Lock(const pb::Staging& staging) {
  const std::string folder = ParentOf(staging.folder());
  const std::string path = JoinPath(folder, "lock");
  // The last holder removes the file and the folder, and may do so between any two steps here.
  for (int tries = 0; tries < 100; ++tries) {
    if (mkdir(folder.c_str(), 0777) != 0 && errno != EEXIST) {
      return SystemError("cannot create the output {}", staging.output());
    }
    absl::StatusOr<File> file = File::Open(path, O_RDWR | O_CREAT | O_NOFOLLOW);
    if (absl::IsNotFound(file.status())) continue;
    RETURN_IF_ERROR(file.status());
    if (flock(file->fd(), LOCK_EX | LOCK_NB) != 0) {
      return errno == EWOULDBLOCK ? OutputInUse(staging.output())
                                  : SystemError("cannot lock {}", path);
    }
    ASSIGN_OR_RETURN(const FileInfo locked, ExamineLocal(file->fd(), "", path));
    ASSIGN_OR_RETURN(const auto named, StatIfExists(*this, path));
    if (named && named->identity == locked.identity) {
      return std::make_unique<FileLock>(*std::move(file));
    }
  }
  return OutputInUse(staging.output());
}

absl::StatusOr<std::unique_ptr<Writer>> LocalStorage::CreateStaged(const std::string& path,
                                                                   pb::Receipt receipt,
                                                                   bool durable) {
  return CreateLocal({.path = path, .receipt = std::move(receipt), .durable = durable});
}

absl::Status LocalStorage::Exchange(const std::string& fresh, const std::string& old) {
  // A private output stays private.
  ASSIGN_OR_RETURN(const FileInfo earlier, Stat(old));
  chmod(fresh.c_str(), earlier.permissions | S_IRWXU);
  if (renameat2(AT_FDCWD, fresh.c_str(), AT_FDCWD, old.c_str(), RENAME_EXCHANGE) == 0) {
    return absl::OkStatus();
  }
  return errno == EINVAL ? absl::UnimplementedError("") : SystemError("cannot replace {}", old);
}

absl::Status LocalStorage::Sync(const std::string& folder) {
  ASSIGN_OR_RETURN(const File opened, File::Open(folder, O_RDONLY | O_DIRECTORY));
  return opened.Sync();
}

}  // namespace millrace
