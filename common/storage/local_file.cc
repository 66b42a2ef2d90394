#include "common/storage/local_file.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>

#include "common/file.h"
#include "common/storage/version.h"

namespace millrace {
namespace {

// The disk starts on each stretch of this size at once, so that little is left for the final sync.
constexpr uint64_t kWriteBackSize = 4 << 20;
constexpr uint64_t kCachedSize = 16 << 20;

class LocalReader final : public Reader {
 public:
  LocalReader(File file, const ReadRange& range)
      : file_(std::move(file)), position_(range.begin), end_(range.end) {}

  absl::StatusOr<size_t> Read(std::span<char> buffer) override {
    if (position_ >= end_) return 0;
    buffer = buffer.first(std::min<uint64_t>(buffer.size(), end_ - position_));
    ASSIGN_OR_RETURN(const size_t size, file_.ReadAt(position_, buffer));
    if (size < buffer.size()) return FileShrank(file_.path());
    position_ += size;
    return size;
  }

 private:
  const File file_;
  uint64_t position_;
  const uint64_t end_;
};

class LocalWriter final : public Writer {
 public:
  LocalWriter(File file, LocalWrite write) : file_(std::move(file)), write_(std::move(write)) {}

  ~LocalWriter() override {
    if (!closed_) unlink(write_.path.c_str());
  }

  absl::Status Write(std::string_view bytes) override {
    RETURN_IF_ERROR(file_.Write(bytes));
    size_ += bytes.size();
    // Whole stretches only: a page that is on its way to the disk must not be written again.
    const uint64_t ready = size_ - size_ % kWriteBackSize;
    if (write_.durable && ready > written_back_) {
      // Only a hint. Close reports any failure.
      sync_file_range(file_.fd(), written_back_, ready - written_back_, SYNC_FILE_RANGE_WRITE);
      written_back_ = ready;
      // What has reached the disk leaves the page cache, so that a large output goes round in the
      // same few pages, and does not push out the map output that is still to be read.
      if (ready > kCachedSize)
        posix_fadvise(file_.fd(), 0, ready - kCachedSize, POSIX_FADV_DONTNEED);
    }
    return absl::OkStatus();
  }

  absl::StatusOr<pb::Receipt> Close() override {
    if (write_.durable) RETURN_IF_ERROR(file_.Sync());
    if (!write_.final_path.empty() && rename(write_.path.c_str(), write_.final_path.c_str()) != 0) {
      return SystemError("cannot create {}", write_.final_path);
    }
    file_ = File();
    closed_ = true;
    write_.receipt.set_size(size_);
    return write_.receipt;
  }

 private:
  File file_;
  LocalWrite write_;
  uint64_t size_ = 0;
  uint64_t written_back_ = 0;
  bool closed_ = false;
};

}  // namespace

absl::StatusOr<FileInfo> ExamineLocal(int folder_fd, const char* name, std::string path) {
  constexpr unsigned kWanted = STATX_BASIC_STATS | STATX_BTIME;
  struct statx found;
  if (statx(folder_fd, name, AT_EMPTY_PATH, kWanted, &found) != 0 &&
      (errno == EACCES || statx(folder_fd, name, AT_SYMLINK_NOFOLLOW, kWanted, &found) != 0)) {
    if (errno == ENOTDIR || errno == ENAMETOOLONG) errno = ENOENT;
    return SystemError("cannot examine {}", path);
  }
  if ((found.stx_mask & STATX_BTIME) == 0) found.stx_btime = {};
  FileInfo info{
      .path = std::move(path),
      .is_folder = S_ISDIR(found.stx_mode),
      .is_special = !S_ISDIR(found.stx_mode) && !S_ISREG(found.stx_mode),
      .size = S_ISREG(found.stx_mode) ? found.stx_size : 0,
      .modified = absl::TimeFromTimespec({found.stx_mtime.tv_sec, found.stx_mtime.tv_nsec}),
      // Inode numbers are reused, hence the time of birth. Device numbers differ between hosts.
      .identity = fmt::format("{:x}.{:x}.{:x}", found.stx_ino, found.stx_btime.tv_sec,
                              found.stx_btime.tv_nsec),
      .permissions = found.stx_mode & 07777U,
      .owner = std::to_string(found.stx_uid),
      .group = std::to_string(found.stx_gid),
  };
  info.version = VersionOf(info);
  return info;
}

absl::StatusOr<std::unique_ptr<Reader>> OpenLocal(const std::string& path, const ReadRange& range) {
  // A pipe that has taken the file's place must not hang the caller.
  ASSIGN_OR_RETURN(File file, File::Open(path, O_RDONLY | O_NONBLOCK));
  if (!range.version.empty()) {
    ASSIGN_OR_RETURN(const FileInfo now, ExamineLocal(file.fd(), "", path));
    RETURN_IF_ERROR(CheckVersion(now, range.version));
  }
  if (range.end > range.begin + (1 << 20)) posix_fadvise(file.fd(), 0, 0, POSIX_FADV_SEQUENTIAL);
  return std::make_unique<LocalReader>(std::move(file), range);
}

absl::StatusOr<std::unique_ptr<Writer>> CreateLocal(LocalWrite write) {
  ASSIGN_OR_RETURN(File file, File::Open(write.path, O_WRONLY | O_CREAT | O_EXCL));
  return std::make_unique<LocalWriter>(std::move(file), std::move(write));
}

}  // namespace millrace
