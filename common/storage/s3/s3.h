// Storage on S3 and compatible stores, and the commit protocol for a store with no rename.
//
// An attempt uploads straight to its final key, and leaves the upload pending. The commit completes
// only the winners'. While a job runs, these empty objects lie in its output OUT:
//
//   OUT/_millrace/lock.*          the lease
//   OUT/_millrace/RUN/.open       there for as long as attempts may begin uploads
//   OUT/_millrace/RUN/NAME        says that OUT/NAME may have pending uploads
//
// So the uploads of a worker that died can be found and aborted. Staging.folder is RUN's path, and
// Staging.identity is RUN, which every object that the run makes carries in its metadata.
#pragma once

#include <memory>

#include "common/storage/storage.h"

namespace millrace {

// For the bucket that an s3://, s3a:// or s3n:// URL names.
absl::StatusOr<std::unique_ptr<Storage>> MakeS3Storage(const std::string& url);

}  // namespace millrace
