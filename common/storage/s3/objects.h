// An S3 bucket seen as files and folders. A folder is a prefix that some key has.
#pragma once

#include "common/storage/s3/bucket.h"
#include "common/storage/storage.h"

namespace millrace {

// All of Storage but a job's output.
class S3Objects : public Storage {
 public:
  explicit S3Objects(std::string bucket) : bucket_(std::move(bucket)) {}

  absl::StatusOr<FileInfo> Stat(const std::string& path) final;
  absl::StatusOr<std::vector<FileInfo>> List(const std::string& folder) final;
  absl::StatusOr<std::unique_ptr<Reader>> Open(const std::string& path,
                                               const ReadRange& range) final;
  absl::StatusOr<std::unique_ptr<Writer>> Create(const std::string& path) final;
  absl::Status MakeFolders(const std::string& path) final;
  absl::Status Remove(const std::string& path) final;
  // Always kUnimplemented.
  absl::Status Rename(const std::string& from, const std::string& to) final;

 protected:
  Bucket& bucket() { return bucket_; }
  absl::Status RemoveObject(const std::string& path);

 private:
  enum class Reach : uint8_t { kAnyOne, kEntries, kAllKeys };
  absl::StatusOr<std::vector<FileInfo>> ListKeys(const std::string& folder, Reach reach);

  Bucket bucket_;
};

}  // namespace millrace
