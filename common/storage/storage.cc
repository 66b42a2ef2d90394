#include "common/storage/storage.h"

#include <algorithm>

#include "common/storage/local.h"
#include "common/storage/path.h"

namespace millrace {

absl::StatusOr<Storage*> StorageFor(const std::string& path) {
  if (path.starts_with('/')) {
    static auto* const local = new LocalStorage;
    return local;
  }
  return Invalid(
      "{} is not an absolute path, nor a file://, hdfs://, webhdfs://, swebhdfs:// or s3:// URL",
      path);
}

absl::StatusOr<std::optional<FileInfo>> StatIfExists(Storage& storage, const std::string& path) {
  absl::StatusOr<FileInfo> info = storage.Stat(path);
  if (absl::IsNotFound(info.status())) return std::nullopt;
  return info;
}

absl::Status ReadThrough(const FileInfo& file, uint64_t size,
                         const std::function<absl::Status(std::string_view)>& consume) {
  ASSIGN_OR_RETURN(Storage* const storage, StorageFor(file.path));
  ASSIGN_OR_RETURN(const auto reader, storage->Open(file.path, {0, size, size, file.version}));
  std::vector<char> buffer(std::clamp<uint64_t>(size, 1, 1 << 20));
  while (true) {
    ASSIGN_OR_RETURN(const size_t read, reader->Read(buffer));
    if (read == 0) return absl::OkStatus();
    RETURN_IF_ERROR(consume({buffer.data(), read}));
  }
}

}  // namespace millrace
