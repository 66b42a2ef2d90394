#include "common/storage/version.h"

#include <absl/strings/numbers.h>
#include <absl/strings/str_split.h>

namespace millrace {

std::string VersionOf(const FileInfo& file) {
  return fmt::format("{} {} {:x}", file.identity, file.size, absl::ToUnixNanos(file.modified));
}

absl::Status CheckVersion(const FileInfo& now, const std::string& version) {
  if (now.version == version) return absl::OkStatus();
  const std::vector<std::string> then = absl::StrSplit(version, ' ');
  uint64_t size = 0;
  if (then.size() != 3 || then[0] != now.identity || !absl::SimpleAtoi(then[1], &size) ||
      now.size == size) {
    return FileReplaced(now.path);
  }
  return now.size > size ? absl::OkStatus() : FileShrank(now.path);
}

absl::Status FileReplaced(std::string_view path) {
  return Invalid("{} was replaced or changed after it was listed; run again once it is at rest",
                 path);
}

absl::Status FileShrank(std::string_view path) {
  return Invalid("{} shrank after it was listed; run again once it is at rest", path);
}

}  // namespace millrace
