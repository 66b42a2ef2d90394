#include "common/storage/operations.h"

#include <unistd.h>

#include <algorithm>
#include <set>

#include "common/storage/concurrently.h"
#include "common/storage/glob.h"
#include "common/storage/output.h"
#include "common/storage/path.h"

namespace millrace {
namespace {

constexpr size_t kCopiesAtOnce = 8;

// `above` holds the folders on the way down, to catch a link that leads back up.
absl::Status AddEntries(const FileInfo& folder, bool recursive, std::vector<FileInfo>& found,
                        std::set<std::string> above = {}) {
  if (!above.insert(Fingerprint(folder)).second) {
    return Invalid("{} is a link to a folder that holds it", folder.path);
  }
  ASSIGN_OR_RETURN(Storage* const storage, StorageFor(folder.path));
  ASSIGN_OR_RETURN(std::vector<FileInfo> entries, storage->List(folder.path));
  std::ranges::sort(entries, {}, &FileInfo::path);
  for (const FileInfo& entry : entries) {
    found.push_back(entry);
    if (recursive && entry.is_folder) RETURN_IF_ERROR(AddEntries(entry, true, found, above));
  }
  return absl::OkStatus();
}

absl::Status CheckIsFile(const FileInfo& file) {
  if (!file.is_folder && !file.is_special) return absl::OkStatus();
  return Invalid("{} is {}", file.path,
                 file.is_folder ? "a folder" : "a pipe, a device or a broken link");
}

absl::Status CheckCanWrite(Storage& storage, const std::string& path, bool overwrite) {
  ASSIGN_OR_RETURN(const auto existing, StatIfExists(storage, path));
  if (!existing) return absl::OkStatus();
  return overwrite ? CheckIsFile(*existing) : absl::AlreadyExistsError(path + " already exists");
}

struct Transfer {
  FileInfo from;
  std::string to;
};

// The fingerprints of `path` and its parents, as far as they can be seen.
std::set<std::string> FoldersHolding(Storage& storage, std::string path) {
  std::set<std::string> holders;
  for (std::string last; path != last; path = ParentOf(last)) {
    if (const auto folder = storage.Stat(path); folder.ok()) holders.insert(Fingerprint(*folder));
    last = path;
  }
  return holders;
}

absl::StatusOr<std::vector<Transfer>> PlaceSources(const std::vector<std::string>& patterns,
                                                   Storage& storage, const std::string& target) {
  ASSIGN_OR_RETURN(const auto existing, StatIfExists(storage, target));
  const bool into = existing && existing->is_folder;
  const std::set<std::string> holders = FoldersHolding(storage, target);
  std::vector<Transfer> transfers;
  std::set<std::string> places;
  for (const std::string& pattern : patterns) {
    ASSIGN_OR_RETURN(const auto matches, Glob(pattern, HiddenNames::kMatch));
    for (const FileInfo& match : matches) {
      const std::string to = into ? JoinPath(target, BaseName(match.path)) : target;
      if (!places.insert(to).second) {
        return into ? Invalid("two of the sources would both become {}", to)
                    : Invalid("{} must be an existing folder, as there are several sources", to);
      }
      if (match.is_folder && holders.contains(Fingerprint(match))) {
        return Invalid("{} cannot go inside itself", match.path);
      }
      transfers.push_back({match, to});
    }
  }
  return transfers;
}

// Adds a transfer for everything under each folder.
absl::Status AddContents(std::vector<Transfer>& transfers) {
  for (const Transfer& top : std::vector(transfers)) {
    std::vector<FileInfo> contents;
    if (top.from.is_folder) RETURN_IF_ERROR(AddEntries(top.from, true, contents));
    for (const FileInfo& entry : contents) {
      transfers.push_back(
          {entry, JoinPath(top.to, entry.path.substr(JoinPath(top.from.path, "").size()))});
    }
  }
  for (const Transfer& transfer : transfers) {
    // An S3 key may be anything, and must not lead out of the target.
    if (IsUrl(transfer.from.path) && BaseName(transfer.from.path) == "..") {
      return Invalid("{} has a name that cannot be copied", transfer.from.path);
    }
  }
  return absl::OkStatus();
}

absl::Status CopyFile(const FileInfo& from, Storage& storage, const std::string& to) {
  ASSIGN_OR_RETURN(const auto writer, storage.Create(to));
  RETURN_IF_ERROR(ReadThrough(from, from.size, std::bind_front(&Writer::Write, writer.get())));
  return writer->Close().status();
}

absl::Status Copy(std::vector<Transfer> transfers, Storage& storage, bool overwrite) {
  RETURN_IF_ERROR(AddContents(transfers));
  const auto files = std::ranges::stable_partition(
      transfers, [](const Transfer& transfer) { return transfer.from.is_folder; });
  RETURN_IF_ERROR(ForEachConcurrently(files.size(), [&](size_t i) -> absl::Status {
    RETURN_IF_ERROR(CheckIsFile(files[i].from));
    return CheckCanWrite(storage, files[i].to, overwrite);
  }));

  // The others come with their files. On S3, making them would leave an object for each.
  std::set<std::string> parents;
  for (const Transfer& transfer : transfers) parents.insert(ParentOf(transfer.to));
  for (auto folder = transfers.begin(); folder != files.begin(); ++folder) {
    if (!parents.contains(folder->to)) RETURN_IF_ERROR(storage.MakeFolders(folder->to));
  }
  // A copy of a job's output must not look complete before it is.
  const auto markers = std::ranges::stable_partition(
      files, [](const Transfer& file) { return BaseName(file.to) != kSuccessName; });
  for (const std::span<const Transfer> batch :
       {std::span(files.begin(), markers.begin()), std::span(markers.begin(), markers.end())}) {
    RETURN_IF_ERROR(ForEachConcurrently(
        batch.size(), [&](size_t i) { return CopyFile(batch[i].from, storage, batch[i].to); },
        kCopiesAtOnce));
  }
  return absl::OkStatus();
}

absl::Status CheckRemovable(const FileInfo& file) {
  const std::string_view name = BaseName(file.path);
  if (!name.empty() && name != "..") return absl::OkStatus();
  return Invalid("{} is a root or a parent folder, and will not be removed", file.path);
}

}  // namespace

absl::StatusOr<std::vector<FileInfo>> ListFiles(const std::string& pattern, bool recursive) {
  ASSIGN_OR_RETURN(const auto matches, Glob(pattern, HiddenNames::kMatch));
  std::vector<FileInfo> found;
  for (const FileInfo& match : matches) {
    if (match.is_folder) {
      RETURN_IF_ERROR(AddEntries(match, recursive, found));
    } else {
      found.push_back(match);
    }
  }
  return found;
}

absl::Status ReadFiles(const std::string& pattern,
                       const std::function<absl::Status(std::string_view)>& consume) {
  ASSIGN_OR_RETURN(const auto matches, Glob(pattern, HiddenNames::kMatch));
  for (const FileInfo& match : matches) {
    std::vector<FileInfo> files = {match};
    if (match.is_folder) {
      files.clear();
      RETURN_IF_ERROR(AddEntries(match, false, files));
      std::erase_if(files, [](const FileInfo& file) { return IsHidden(BaseName(file.path)); });
    }
    for (const FileInfo& file : files) {
      RETURN_IF_ERROR(CheckIsFile(file));
      RETURN_IF_ERROR(ReadThrough(file, file.size, consume));
    }
  }
  return absl::OkStatus();
}

absl::Status CopyFiles(const std::vector<std::string>& patterns, const std::string& target,
                       bool overwrite) {
  ASSIGN_OR_RETURN(Storage* const storage, StorageFor(target));
  ASSIGN_OR_RETURN(auto transfers, PlaceSources(patterns, *storage, target));
  return transfers.empty() ? absl::OkStatus() : Copy(std::move(transfers), *storage, overwrite);
}

absl::Status CopyStream(int fd, const std::string& target, bool overwrite) {
  ASSIGN_OR_RETURN(Storage* const storage, StorageFor(target));
  RETURN_IF_ERROR(CheckCanWrite(*storage, target, overwrite));
  ASSIGN_OR_RETURN(const auto writer, storage->Create(target));
  std::vector<char> buffer(1 << 20);
  while (const ssize_t size = TEMP_FAILURE_RETRY(read(fd, buffer.data(), buffer.size()))) {
    if (size < 0) return SystemError("cannot read what should go in {}", target);
    RETURN_IF_ERROR(writer->Write({buffer.data(), static_cast<size_t>(size)}));
  }
  return writer->Close().status();
}

absl::Status MoveFiles(const std::vector<std::string>& patterns, const std::string& target) {
  ASSIGN_OR_RETURN(Storage* const storage, StorageFor(target));
  ASSIGN_OR_RETURN(const auto transfers, PlaceSources(patterns, *storage, target));
  for (const Transfer& transfer : transfers) {
    RETURN_IF_ERROR(CheckRemovable(transfer.from));
    RETURN_IF_ERROR(CheckCanWrite(*storage, transfer.to, false));
    ASSIGN_OR_RETURN(Storage* const source, StorageFor(transfer.from.path));
    if (source == storage) {
      const absl::Status renamed = storage->Rename(transfer.from.path, transfer.to);
      if (renamed.ok()) continue;
      if (!absl::IsUnimplemented(renamed)) return renamed;
    }
    RETURN_IF_ERROR(Copy({transfer}, *storage, false));
    RETURN_IF_ERROR(source->Remove(transfer.from.path));
  }
  return absl::OkStatus();
}

absl::Status RemoveFiles(const std::string& pattern, bool recursive) {
  ASSIGN_OR_RETURN(Storage* const storage, StorageFor(pattern));
  ASSIGN_OR_RETURN(const auto matches, Glob(pattern, HiddenNames::kMatch));
  for (const FileInfo& match : matches) {
    RETURN_IF_ERROR(CheckRemovable(match));
    if (match.is_folder && !recursive) {
      return Invalid("{} is a folder; add -r to remove it with all that it holds", match.path);
    }
  }
  return ForEachConcurrently(matches.size(),
                             [&](size_t i) { return storage->Remove(matches[i].path); });
}

absl::StatusOr<uint64_t> TotalSize(const FileInfo& file) {
  if (!file.is_folder) return file.size;
  std::vector<FileInfo> contents;
  RETURN_IF_ERROR(AddEntries(file, true, contents));
  uint64_t total = 0;
  for (const FileInfo& entry : contents) total += entry.size;
  return total;
}

std::string FormatPermissions(const FileInfo& file) {
  std::string text = file.is_folder ? "d" : "-";
  for (int bit = 0; bit < 9; ++bit)
    text += (file.permissions & 0400 >> bit) != 0 ? "rwx"[bit % 3] : '-';
  return text;
}

}  // namespace millrace
