// The one interface to input and output, wherever they live: a file system, HDFS or S3.
//
// A path is an absolute local path or a URL. Errors name it. kInvalidArgument means that trying
// again cannot help; kNotFound that the path does not exist.
#pragma once

#include <cstdint>
#include <memory>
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
  uint64_t size = 0;
  // Changes when the file is replaced, but not when it grows.
  std::string version;
};

// Reads a file forwards. For one thread.
class Reader {
 public:
  virtual ~Reader() = default;

  // Reads at least one byte, or returns 0 at the end of the range. A file that ends before the
  // range does is an error.
  virtual absl::StatusOr<size_t> Read(std::span<char> buffer) = 0;
};

struct ReadRange {
  uint64_t begin = 0;
  uint64_t end = 0;
  // Where the caller expects to stop. A remote store reads ahead eagerly only as far as this.
  uint64_t likely_end = 0;
  // If set, a file of another version is an error.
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
  // crash at any point.
  virtual absl::Status Commit(const pb::Staging& staging,
                              const std::vector<pb::Receipt>& receipts) = 0;
  // Discards everything staged, and unlocks. Safe to repeat.
  virtual absl::Status Abort(const pb::Staging& staging) = 0;
};

// The storage that holds `path`. It lives as long as the process.
absl::StatusOr<Storage*> StorageFor(const std::string& path);

}  // namespace millrace
