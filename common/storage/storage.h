// The one interface to input and output, wherever they live: a file system, HDFS or S3.
//
// A path is an absolute local path or a URL. Errors name it. kInvalidArgument means that trying
// again cannot help; kNotFound that the path does not exist.
#pragma once

#include <absl/time/time.h>

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "common/status.h"
#include "proto/task.pb.h"

namespace millrace {

struct FileInfo {
  std::string path;
  bool is_folder = false;
  bool is_special = false;  // Neither a file nor a folder: a pipe, a device or a broken link.
  uint64_t size = 0;
  absl::Time modified;
  // The same by whichever path it is reached, and after a rename where the store has those.
  std::string identity;
  // For ReadRange::version.
  std::string version;

  // These are zero or empty where the store has no such thing.
  uint64_t block_size = 0;
  uint32_t replicas = 0;
  uint32_t permissions = 0;
  std::string owner;
  std::string group;
};

// Equal for two paths that lead to the same file or folder, while it does not change.
inline std::string Fingerprint(const FileInfo& file) { return file.identity + " " + file.version; }

// A stretch of a file that is stored in one piece.
struct Block {
  uint64_t offset = 0;
  std::vector<std::string> hosts;
};

// Reads a file forwards. For one thread.
class Reader {
 public:
  virtual ~Reader() = default;

  // Fills the buffer, short only at the end of the range, so that nothing downstream depends on the
  // network's timing. A file that ends before the range does is an error.
  virtual absl::StatusOr<size_t> Read(std::span<char> buffer) = 0;
};

struct ReadRange {
  uint64_t begin = 0;
  uint64_t end = 0;
  // Where the caller expects to stop. A remote store reads ahead eagerly only as far as this.
  uint64_t likely_end = 0;
  // If set, it is an error that the file has been replaced since. One that has grown is fine.
  std::string version;
};

// Writes one new file. Destroying it before Close abandons the file. For one thread.
class Writer {
 public:
  virtual ~Writer() = default;

  virtual absl::Status Write(std::string_view bytes) = 0;
  // Makes the file durable.
  virtual absl::StatusOr<pb::Receipt> Close() = 0;
};

// Safe to call from any thread.
class Storage {
 public:
  virtual ~Storage() = default;

  virtual absl::StatusOr<FileInfo> Stat(const std::string& path) = 0;
  // A folder's entries, in no set order.
  virtual absl::StatusOr<std::vector<FileInfo>> List(const std::string& folder) = 0;
  virtual absl::StatusOr<std::unique_ptr<Reader>> Open(const std::string& path,
                                                       const ReadRange& range) = 0;
  // In order. Empty if the store does not say.
  virtual absl::StatusOr<std::vector<Block>> Blocks(const std::string& /*path*/) {
    return std::vector<Block>();
  }

  // Starts a file, making its folder if need be. It replaces any file at `path` when it is closed.
  virtual absl::StatusOr<std::unique_ptr<Writer>> Create(const std::string& path) = 0;
  // Makes the folder and its parents, unless they exist.
  virtual absl::Status MakeFolders(const std::string& path) = 0;
  // Removes a file, or a folder with all that it holds. A missing one is no error.
  virtual absl::Status Remove(const std::string& path) = 0;
  // Whether the store's administrator wants removed files moved to a trash. Remove does not do it.
  virtual absl::StatusOr<bool> WantsTrash(const std::string& /*path*/) { return false; }
  // kAlreadyExists if something is at `to`.
  virtual absl::Status Rename(const std::string& from, const std::string& to) = 0;

  // A job's output appears whole or not at all. The master calls Reserve and journals the answer;
  // attempts call Stage; the master journals the winners' receipts and calls Commit, or else Abort.

  // Locks the output against other jobs. Refuses one that exists, unless it may be overwritten.
  // Given the `journalled` staging of a job in progress, it takes that up again.
  virtual absl::StatusOr<pb::Staging> Reserve(const std::string& job_id, const pb::JobSpec& spec,
                                              const pb::Staging* journalled) = 0;
  // Starts a file that will be called `name` in the output if this attempt wins.
  virtual absl::StatusOr<std::unique_ptr<Writer>> Stage(const pb::Staging& staging,
                                                        uint64_t attempt_id,
                                                        const std::string& name) = 0;
  // Publishes these files and _SUCCESS, discards all else, and unlocks. Safe to repeat after a
  // crash at any point, or after kUnavailable. After any other error, call Abort.
  virtual absl::Status Commit(const pb::Staging& staging,
                              const std::vector<pb::Receipt>& receipts) = 0;
  // Discards everything staged, and unlocks. Safe to repeat.
  virtual absl::Status Abort(const pb::Staging& staging) = 0;
};

// The storage that holds `path`. It lives as long as the process.
absl::StatusOr<Storage*> StorageFor(const std::string& path);

// Stat, with a missing path as a value.
absl::StatusOr<std::optional<FileInfo>> StatIfExists(Storage& storage, const std::string& path);

// Passes the first `size` bytes of the file to `consume`, a stretch at a time, until it fails.
absl::Status ReadThrough(const FileInfo& file, uint64_t size,
                         const std::function<absl::Status(std::string_view)>& consume);

}  // namespace millrace
