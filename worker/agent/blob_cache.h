// The worker's copies of shipped plugins and side files, named by their content.
#pragma once

#include <absl/container/flat_hash_map.h>
#include <absl/synchronization/mutex.h>

#include <functional>
#include <memory>
#include <string>

#include "common/status.h"

namespace millrace {

// Past its capacity it drops the least recently used files that nobody holds. Safe to call from any
// thread.
class BlobCache {
 public:
  // The file's path. The file stays while any copy of this does.
  using Hold = std::shared_ptr<const std::string>;
  using Sink = std::function<absl::Status(std::string_view bytes)>;
  // Gives the whole content to the sink, in order.
  using Download = std::function<absl::Status(const Sink& sink)>;

  BlobCache(std::string folder, uint64_t capacity)
      : folder_(std::move(folder)), capacity_(capacity) {}

  // Downloads the file unless it is here, or another thread is downloading it, and checks it.
  absl::StatusOr<Hold> Get(const std::string& digest, const Download& download);

 private:
  struct Entry {
    Hold path;  // Null while it is being downloaded.
    uint64_t size = 0;
    uint64_t last_use = 0;
  };

  // If this returns null, the caller is the one to download the file.
  Hold FindOrReserve(const std::string& digest);
  void Trim() ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);

  const std::string folder_;
  const uint64_t capacity_;
  absl::Mutex mutex_;
  absl::flat_hash_map<std::string, Entry> entries_ ABSL_GUARDED_BY(mutex_);
  uint64_t uses_ ABSL_GUARDED_BY(mutex_) = 0;
};

}  // namespace millrace
