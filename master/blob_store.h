// The master's copies of shipped plugins and side files, each named by its digest.
#pragma once

#include <absl/synchronization/mutex.h>

#include <functional>
#include <memory>
#include <set>
#include <string>

#include "common/file.h"
#include "common/status.h"

namespace millrace {

// Safe to call from any thread.
class BlobStore {
 public:
  // Blobs that no job needs go after a day unused, or after an hour if all take more than this.
  static constexpr uint64_t kUsualSize = uint64_t{4} << 30;
  // Past this, uploads are refused.
  static constexpr uint64_t kMaxSize = uint64_t{32} << 30;

  // Makes the folder if need be, and removes the uploads that a crash left unfinished.
  static absl::StatusOr<std::unique_ptr<BlobStore>> Open(const std::string& folder, bool durable);

  // Whether it has that blob, which then counts as just used.
  bool Touch(const std::string& digest);
  absl::StatusOr<File> Read(const std::string& digest) const;

  // Stores all that `next` gives, up to an empty answer, provided that it has that digest. First it
  // makes room, sparing those `in_use`.
  absl::Status Add(const std::string& digest, const std::set<std::string>& in_use,
                   const std::function<std::string()>& next);

 private:
  BlobStore(std::string folder, bool durable) : folder_(std::move(folder)), durable_(durable) {}

  std::string PathOf(const std::string& name) const { return folder_ + "/" + name; }
  // Returns the size of what is left.
  uint64_t Sweep(const std::set<std::string>& in_use);

  const std::string folder_;
  const bool durable_;
  absl::Mutex mutex_;  // Keeps Sweep from removing a blob that Touch has just vouched for.
};

}  // namespace millrace
