// Storage on HDFS, reached through WebHDFS.
#pragma once

#include <memory>

#include "common/storage/storage.h"

namespace millrace {

// For the cluster that an hdfs://, webhdfs:// or swebhdfs:// URL names.
absl::StatusOr<std::unique_ptr<Storage>> MakeHdfsStorage(const std::string& url);

}  // namespace millrace
