#include "common/file.h"

#include <absl/cleanup/cleanup.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cstdlib>
#include <filesystem>

namespace millrace {

absl::StatusOr<File> File::Open(std::string path, int flags, mode_t mode) {
  const int fd = open(path.c_str(), flags | O_CLOEXEC, mode);
  if (fd < 0) return SystemError("cannot open {}", path);
  return File(fd, std::move(path));
}

File& File::operator=(File&& other) noexcept {
  File old(std::move(*this));
  fd_ = std::exchange(other.fd_, -1);
  path_ = std::move(other.path_);
  return *this;
}

File::~File() {
  if (fd_ >= 0) close(fd_);
}

absl::StatusOr<uint64_t> File::Size() const {
  struct stat info;
  if (fstat(fd_, &info) != 0) return SystemError("cannot examine {}", path_);
  return info.st_size;
}

absl::StatusOr<size_t> File::ReadAt(uint64_t offset, std::span<char> buffer) const {
  size_t done = 0;
  while (done < buffer.size()) {
    const ssize_t n =
        TEMP_FAILURE_RETRY(pread(fd_, buffer.data() + done, buffer.size() - done, offset + done));
    if (n < 0) return SystemError("cannot read {}", path_);
    if (n == 0) break;
    done += n;
  }
  return done;
}

absl::Status File::Write(std::string_view bytes) const {
  while (!bytes.empty()) {
    const ssize_t n = TEMP_FAILURE_RETRY(write(fd_, bytes.data(), bytes.size()));
    if (n < 0) return SystemError("cannot write {}", path_);
    bytes.remove_prefix(n);
  }
  return absl::OkStatus();
}

absl::Status File::Sync() const {
  return fsync(fd_) == 0 ? absl::OkStatus() : SystemError("cannot sync {}", path_);
}

absl::StatusOr<std::string> File::ReadToEnd() const {
  std::string content;
  char buffer[1 << 16];
  while (const ssize_t n = TEMP_FAILURE_RETRY(read(fd_, buffer, sizeof buffer))) {
    if (n < 0) return SystemError("cannot read {}", path_);
    content.append(buffer, n);
  }
  return content;
}

absl::StatusOr<std::string> ReadFile(const std::string& path) {
  ASSIGN_OR_RETURN(const File file, File::Open(path, O_RDONLY));
  return file.ReadToEnd();
}

absl::Status WriteFileAtomically(const std::string& path, std::string_view content, mode_t mode) {
  std::string draft = path + ".XXXXXX";
  const File file(mkostemp(draft.data(), O_CLOEXEC), path);
  if (file.fd() < 0) return SystemError("cannot create {}", path);
  const absl::Cleanup remove_draft = [&] { unlink(draft.c_str()); };
  if (fchmod(file.fd(), mode) != 0) return SystemError("cannot set the mode of {}", path);
  RETURN_IF_ERROR(file.Write(content));
  RETURN_IF_ERROR(file.Sync());
  if (rename(draft.c_str(), path.c_str()) != 0) return SystemError("cannot create {}", path);
  ASSIGN_OR_RETURN(const File folder,
                   File::Open(std::filesystem::absolute(path).parent_path(), O_RDONLY));
  return folder.Sync();
}

absl::StatusOr<TemporaryFolder> TemporaryFolder::Make() {
  std::error_code error;
  std::string path = std::filesystem::temp_directory_path(error) / "millrace-XXXXXX";
  if (error) return Invalid("TMPDIR names no folder: {}", error.message());
  if (mkdtemp(path.data()) == nullptr) return SystemError("cannot create {}", path);
  return TemporaryFolder(std::move(path));
}

TemporaryFolder::~TemporaryFolder() {
  std::error_code ignored;
  if (!path_.empty()) std::filesystem::remove_all(path_, ignored);
}

}  // namespace millrace
