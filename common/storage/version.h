// Telling a file that has grown, which a job may go on reading, from one that has changed.
#pragma once

#include "common/storage/storage.h"

namespace millrace {

// For stores whose files can grow. It is made of the identity, the size and the time.
std::string VersionOf(const FileInfo& file);

// Refuses a file that has been replaced, rewritten or cut short since it had `version`.
absl::Status CheckVersion(const FileInfo& now, const std::string& version);

absl::Status FileReplaced(std::string_view path);
absl::Status FileShrank(std::string_view path);

}  // namespace millrace
