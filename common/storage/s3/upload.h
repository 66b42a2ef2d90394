// Multipart uploads, which stay invisible until they are completed.
#pragma once

#include <functional>
#include <memory>

#include "common/storage/s3/bucket.h"
#include "common/storage/storage.h"

namespace millrace {

// Returns the upload's id. The object will carry `headers`.
absl::StatusOr<std::string> BeginUpload(Bucket& bucket, const std::string& path,
                                        std::vector<std::string> headers);

// A `token` is a Receipt's, from a writer below. kNotFound if the upload is no longer pending:
// either it was aborted, or it has been completed.
absl::Status CheckUpload(Bucket& bucket, const std::string& path, const std::string& token);
absl::Status CompleteUpload(Bucket& bucket, const std::string& path, const std::string& token);

absl::Status AbortUpload(Bucket& bucket, const std::string& path, const std::string& id);
// Aborts all that are pending at exactly this path. Not every store can list them by folder.
absl::Status AbortUploadsAt(Bucket& bucket, const std::string& path);

// Sends a few parts at once while the caller goes on. Close leaves the upload pending.
// `begin` is called once, when the first part is ready, and returns the upload's id.
std::unique_ptr<Writer> WritePending(Bucket& bucket, std::string path,
                                     std::function<absl::StatusOr<std::string>()> begin);

// The same, but Close makes the object.
std::unique_ptr<Writer> WriteObject(Bucket& bucket, std::string path);

}  // namespace millrace
