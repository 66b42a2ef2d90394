#include "worker/agent/blob_cache.h"

#include <fcntl.h>
#include <unistd.h>

#include <filesystem>
#include <map>

#include "common/crypto.h"
#include "common/file.h"

namespace millrace {
namespace {

// Returns the size. The file is executable, because a shipped script is run as it is.
absl::StatusOr<uint64_t> Save(const std::filesystem::path& path, const std::string& digest,
                              const BlobCache::Download& download) {
  std::error_code shown_by_open;
  std::filesystem::create_directories(path.parent_path(), shown_by_open);
  ASSIGN_OR_RETURN(const File file, File::Open(path, O_WRONLY | O_CREAT | O_EXCL, 0500));
  Sha256Stream hash;
  RETURN_IF_ERROR(download([&](std::string_view bytes) {
    hash.Add(bytes);
    return file.Write(bytes);
  }));
  if (hash.Finish() != digest) {
    return absl::DataLossError(fmt::format("the master's copy of {} is damaged", digest));
  }
  return file.Size();
}

}  // namespace

absl::StatusOr<BlobCache::Hold> BlobCache::Get(const std::string& digest,
                                               const Download& download) {
  if (!IsDigest(digest)) return Invalid("a shipped file's name is not a digest");
  if (Hold found = FindOrReserve(digest)) return found;

  Hold path = std::make_shared<const std::string>(folder_ + "/" + digest);
  const absl::StatusOr<uint64_t> size = Save(*path, digest, download);
  if (!size.ok()) unlink(path->c_str());
  const absl::MutexLock lock(&mutex_);
  if (!size.ok()) {
    entries_.erase(digest);
    return size.status();
  }
  entries_[digest] = {path, *size, ++uses_};
  Trim();
  return path;
}

BlobCache::Hold BlobCache::FindOrReserve(const std::string& digest) {
  const auto not_downloading = [&] { return !entries_.contains(digest) || entries_[digest].path; };
  const absl::MutexLock lock(&mutex_, absl::Condition(&not_downloading));
  Entry& entry = entries_[digest];
  entry.last_use = ++uses_;
  // A cleaner of old files may have been here.
  if (entry.path && access(entry.path->c_str(), F_OK) != 0) entry = {};
  return entry.path;
}

void BlobCache::Trim() {
  uint64_t total = 0;
  std::map<uint64_t, std::string> unheld_by_age;
  for (const auto& [digest, entry] : entries_) {
    total += entry.size;
    if (entry.path.use_count() == 1) unheld_by_age[entry.last_use] = digest;
  }
  for (const auto& [last_use, digest] : unheld_by_age) {
    if (total <= capacity_) return;
    const Entry entry = std::move(entries_.extract(digest).mapped());
    unlink(entry.path->c_str());
    total -= entry.size;
  }
}

}  // namespace millrace
