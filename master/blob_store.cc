#include "master/blob_store.h"

#include <absl/cleanup/cleanup.h>
#include <absl/time/clock.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <filesystem>

#include "common/crypto.h"
#include "common/limits.h"
#include "common/text.h"

namespace millrace {
namespace {

namespace fs = std::filesystem;

absl::Status CheckDigest(const std::string& digest) {
  if (IsDigest(digest)) return absl::OkStatus();
  return Invalid("'{}' is not a SHA-256 digest", PrintableLine(digest, 80));
}

absl::Status Fill(const File& file, const std::string& digest,
                  const std::function<std::string()>& next) {
  Sha256Stream content;
  uint64_t size = 0;
  for (std::string bytes; !(bytes = next()).empty();) {
    size += bytes.size();
    if (size > limits::kMaxBlobSize) {
      return Invalid("a plugin or side file is at most {}", FormatBytes(limits::kMaxBlobSize));
    }
    content.Add(bytes);
    RETURN_IF_ERROR(file.Write(bytes));
  }
  if (content.Finish() == digest) return absl::OkStatus();
  return Invalid("a file changed or was cut short while it was being shipped; submit again");
}

}  // namespace

absl::StatusOr<std::unique_ptr<BlobStore>> BlobStore::Open(const std::string& folder,
                                                           bool durable) {
  if (mkdir(folder.c_str(), 0700) != 0 && errno != EEXIST) {
    return SystemError("cannot create {}", folder);
  }
  std::error_code ignored;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder, ignored)) {
    if (!IsDigest(entry.path().filename().native())) fs::remove(entry, ignored);
  }
  return std::unique_ptr<BlobStore>(new BlobStore(folder, durable));
}

bool BlobStore::Touch(const std::string& digest) {
  const absl::MutexLock lock(&mutex_);
  return IsDigest(digest) && utimensat(AT_FDCWD, PathOf(digest).c_str(), nullptr, 0) == 0;
}

absl::StatusOr<File> BlobStore::Read(const std::string& digest) const {
  RETURN_IF_ERROR(CheckDigest(digest));
  return File::Open(PathOf(digest), O_RDONLY);
}

absl::Status BlobStore::Add(const std::string& digest, const std::set<std::string>& in_use,
                            const std::function<std::string()>& next) {
  RETURN_IF_ERROR(CheckDigest(digest));
  if (Sweep(in_use) > kMaxSize) {
    return Invalid(
        "the master already holds {} of plugins and side files that are in use or were "
        "in the last hour; try again later",
        FormatBytes(kMaxSize));
  }
  ASSIGN_OR_RETURN(const File draft,
                   File::Open(PathOf("upload-" + RandomToken()), O_WRONLY | O_CREAT, 0600));
  const absl::Cleanup remove_draft = [&] { unlink(draft.path().c_str()); };
  RETURN_IF_ERROR(Fill(draft, digest, next));
  if (durable_) RETURN_IF_ERROR(draft.Sync());
  if (rename(draft.path().c_str(), PathOf(digest).c_str()) != 0) {
    return SystemError("cannot create {}", PathOf(digest));
  }
  if (!durable_) return absl::OkStatus();
  ASSIGN_OR_RETURN(const File folder, File::Open(folder_, O_RDONLY));
  return folder.Sync();
}

uint64_t BlobStore::Sweep(const std::set<std::string>& in_use) {
  struct Blob {
    time_t used_at;
    uint64_t size;
    fs::path path;
  };
  const absl::MutexLock lock(&mutex_);
  std::vector<Blob> spare;
  uint64_t total = 0;
  std::error_code ignored;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder_, ignored)) {
    struct stat info;
    if (stat(entry.path().c_str(), &info) != 0) continue;
    total += info.st_size;
    if (in_use.contains(entry.path().filename())) continue;
    spare.push_back({info.st_mtime, static_cast<uint64_t>(info.st_size), entry.path()});
  }
  std::ranges::sort(spare, {}, &Blob::used_at);
  for (const Blob& blob : spare) {
    const absl::Duration unused = absl::Now() - absl::FromTimeT(blob.used_at);
    if (unused < absl::Hours(total > kUsualSize ? 1 : 24)) break;
    if (fs::remove(blob.path, ignored)) total -= blob.size;
  }
  return total;
}

}  // namespace millrace
