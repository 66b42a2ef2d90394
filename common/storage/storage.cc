#include "common/storage/storage.h"

#include <absl/synchronization/mutex.h>

#include <algorithm>
#include <map>

#include "common/storage/hdfs/hdfs.h"
#include "common/storage/local.h"
#include "common/storage/path.h"
#include "common/storage/s3/s3.h"

namespace millrace {
namespace {

absl::StatusOr<std::unique_ptr<Storage>> MakeStorage(const std::string& path) {
  const std::string_view scheme = SplitPath(path).scheme;
  if (path.starts_with('/')) return std::make_unique<LocalStorage>();
  if (scheme == "hdfs" || scheme == "webhdfs" || scheme == "swebhdfs") return MakeHdfsStorage(path);
  if (scheme == "s3" || scheme == "s3a" || scheme == "s3n") return MakeS3Storage(path);
  return Invalid(
      "{} is not an absolute path, nor a file://, hdfs://, webhdfs://, swebhdfs:// or s3:// URL",
      path);
}

}  // namespace

absl::StatusOr<Storage*> StorageFor(const std::string& path) {
  struct Stores {
    absl::Mutex mutex;
    std::map<std::string, std::unique_ptr<Storage>> by_root;
  };
  static auto* const stores = new Stores;
  const std::string root =
      IsUrl(path) ? path.substr(0, path.size() - SplitPath(path).path.size()) : path.substr(0, 1);
  if (const absl::MutexLock lock(&stores->mutex); stores->by_root.contains(root)) {
    return stores->by_root[root].get();
  }
  ASSIGN_OR_RETURN(std::unique_ptr<Storage> made, MakeStorage(path));
  const absl::MutexLock lock(&stores->mutex);
  return stores->by_root.try_emplace(root, std::move(made)).first->second.get();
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
