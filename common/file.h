// Local files.
#pragma once

#include <sys/types.h>

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <utility>

#include "common/status.h"

namespace millrace {

// Owns a file descriptor. Every error names the path.
class File {
 public:
  // `flags` are open(2)'s; O_CLOEXEC is added.
  static absl::StatusOr<File> Open(std::string path, int flags, mode_t mode = 0666);

  File() = default;
  // Adopts `fd`, which may be a pipe or a socket. `path` is only for messages.
  File(int fd, std::string path) : fd_(fd), path_(std::move(path)) {}
  File(File&& other) noexcept : fd_(std::exchange(other.fd_, -1)), path_(std::move(other.path_)) {}
  File& operator=(File&& other) noexcept;
  ~File();

  int fd() const { return fd_; }
  const std::string& path() const { return path_; }

  absl::StatusOr<uint64_t> Size() const;
  // Fills `buffer`, short only at the end of the file. Returns the bytes read.
  absl::StatusOr<size_t> ReadAt(uint64_t offset, std::span<char> buffer) const;
  // From the current position.
  absl::StatusOr<std::string> ReadToEnd() const;
  // Writes all of `bytes` at the current position.
  absl::Status Write(std::string_view bytes) const;
  absl::Status Sync() const;

 private:
  int fd_ = -1;
  std::string path_;
};

absl::StatusOr<std::string> ReadFile(const std::string& path);

// Puts a synced file at `path` in one step, replacing any that is there.
absl::Status WriteFileAtomically(const std::string& path, std::string_view content,
                                 mode_t mode = 0644);

// A new private folder, removed with all its content on destruction.
class TemporaryFolder {
 public:
  // Makes it under $TMPDIR.
  static absl::StatusOr<TemporaryFolder> Make();

  TemporaryFolder(TemporaryFolder&& other) noexcept : path_(std::exchange(other.path_, {})) {}
  ~TemporaryFolder();

  const std::string& path() const { return path_; }

 private:
  explicit TemporaryFolder(std::string path) : path_(std::move(path)) {}

  std::string path_;
};

}  // namespace millrace
