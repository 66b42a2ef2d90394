// The commands of `hadoop fs` that copy, make or remove.

#include <absl/time/clock.h>
#include <unistd.h>

#include "client/hadoop/bare_paths.h"
#include "client/hadoop/fs_commands.h"
#include "common/storage/operations.h"
#include "common/storage/path.h"
#include "common/text.h"

namespace millrace::hadoop {
namespace {

constexpr char kLocal[] = "file:///";

struct Transfer {
  std::vector<std::string> sources;
  std::string target;
};

// Each side's bare paths lie on the file system given for it.
absl::StatusOr<Transfer> PlanTransfer(FsCall call, const std::string& source_fs,
                                      const std::string& target_fs) {
  Transfer transfer;
  ASSIGN_OR_RETURN(transfer.target, Qualify(call.paths.back(), target_fs));
  call.default_fs = source_fs;
  for (const std::string& source : std::span(call.paths).first(call.paths.size() - 1)) {
    ASSIGN_OR_RETURN(const std::vector<FileInfo> matches, call.Match(source));
    for (const FileInfo& match : matches) transfer.sources.push_back(match.path);
  }
  if (call.paths.back().ends_with('/') || call.paths.back() == ".") {
    ASSIGN_OR_RETURN(Storage* const storage, StorageFor(transfer.target));
    RETURN_IF_ERROR(storage->MakeFolders(transfer.target));
  }
  return transfer;
}

absl::Status CopyBetween(const FsCall& call, const std::string& source_fs,
                         const std::string& target_fs) {
  ASSIGN_OR_RETURN(const Transfer transfer, PlanTransfer(call, source_fs, target_fs));
  return CopyFiles(transfer.sources, transfer.target, call.Has("-f"));
}

absl::Status MoveFrom(const FsCall& call, const std::string& source_fs) {
  ASSIGN_OR_RETURN(const Transfer transfer, PlanTransfer(call, source_fs, call.default_fs));
  return MoveFiles(transfer.sources, transfer.target);
}

absl::Status MoveToTrash(const FileInfo& file) {
  const PathParts parts = SplitPath(file.path);
  if (!parts.scheme.ends_with("hdfs")) {
    return Invalid(
        "fs.trash.interval is set, but Millrace has a trash only on HDFS; add -skipTrash to remove "
        "{} for good",
        file.path);
  }
  const std::string trash =
      fmt::format("{}://{}/user/{}/.Trash", parts.scheme, parts.authority, HadoopUser());
  if (JoinPath(file.path, "").starts_with(trash + "/")) return RemoveFiles(file.path, true);
  if (trash.starts_with(JoinPath(file.path, ""))) {
    return Invalid("{} holds the trash; add -skipTrash to remove it for good", file.path);
  }
  std::string place = fmt::format("{}/Current{}", trash, parts.path);
  ASSIGN_OR_RETURN(Storage* const storage, StorageFor(place));
  RETURN_IF_ERROR(storage->MakeFolders(ParentOf(place)));
  if (storage->Stat(place).ok()) place += std::to_string(absl::ToUnixMillis(absl::Now()));
  RETURN_IF_ERROR(storage->Rename(file.path, place));
  fmt::print(stderr, "Moved: '{}' to trash at: {}\n", Printable(file.path), Printable(place));
  return absl::OkStatus();
}

// Either the client or the NameNode may turn the trash on.
absl::StatusOr<bool> UsesTrash(const FsCall& call, const FileInfo& file) {
  if (call.Has("-skipTrash")) return false;
  if (call.keeps_trash) return true;
  ASSIGN_OR_RETURN(Storage* const storage, StorageFor(file.path));
  return storage->WantsTrash(file.path);
}

}  // namespace

absl::Status Put(const FsCall& call, const std::string& path) {
  if (call.paths.size() != 2 || call.paths[0] != "-")
    return CopyBetween(call, kLocal, call.default_fs);
  ASSIGN_OR_RETURN(const std::string target, Qualify(path, call.default_fs));
  return CopyStream(STDIN_FILENO, target, call.Has("-f"));
}

absl::Status Get(const FsCall& call, const std::string&) {
  return CopyBetween(call, call.default_fs, kLocal);
}

absl::Status Copy(const FsCall& call, const std::string&) {
  return CopyBetween(call, call.default_fs, call.default_fs);
}

absl::Status Move(const FsCall& call, const std::string&) {
  return MoveFrom(call, call.default_fs);
}

absl::Status MoveFromLocal(const FsCall& call, const std::string&) {
  return MoveFrom(call, kLocal);
}

absl::Status GetMerged(const FsCall& call, const std::string&) {
  ASSIGN_OR_RETURN(const Transfer transfer, PlanTransfer(call, call.default_fs, kLocal));
  ASSIGN_OR_RETURN(Storage* const storage, StorageFor(transfer.target));
  std::vector<FileInfo> files;
  for (const std::string& source : transfer.sources) {
    ASSIGN_OR_RETURN(const std::vector<FileInfo> entries, ListFiles(source, false));
    files.insert(files.end(), entries.begin(), entries.end());
  }
  RETURN_IF_ERROR(storage->MakeFolders(ParentOf(transfer.target)));
  ASSIGN_OR_RETURN(const std::unique_ptr<Writer> merged, storage->Create(transfer.target));
  for (const FileInfo& file : files) {
    const bool is_checksum = BaseName(file.path).starts_with('.') && file.path.ends_with(".crc");
    if (file.is_folder || is_checksum || (file.size == 0 && call.Has("-skip-empty-file"))) continue;
    RETURN_IF_ERROR(ReadThrough(file, file.size, std::bind_front(&Writer::Write, merged.get())));
    if (call.Has("-nl")) RETURN_IF_ERROR(merged->Write("\n"));
  }
  return merged->Close().status();
}

absl::Status MakeFolder(const FsCall& call, const std::string& path) {
  ASSIGN_OR_RETURN(const std::string folder, Qualify(path, call.default_fs));
  ASSIGN_OR_RETURN(Storage* const storage, StorageFor(folder));
  if (!call.Has("-p") && storage->Stat(folder).ok()) return Invalid("`{}': File exists", path);
  return storage->MakeFolders(folder);
}

absl::Status Touch(const FsCall& call, const std::string& path) {
  ASSIGN_OR_RETURN(const std::string file, Qualify(path, call.default_fs));
  ASSIGN_OR_RETURN(Storage* const storage, StorageFor(file));
  ASSIGN_OR_RETURN(const std::optional<FileInfo> existing, StatIfExists(*storage, file));
  if (existing && (existing->is_folder || existing->size != 0)) {
    return Invalid("`{}': Not a zero-length file", path);
  }
  ASSIGN_OR_RETURN(const std::unique_ptr<Writer> writer, storage->Create(file));
  return writer->Close().status();
}

absl::Status Remove(const FsCall& call, const std::string& path) {
  const absl::StatusOr<std::vector<FileInfo>> matches = call.Match(path);
  if (absl::IsNotFound(matches.status()) && call.Has("-f")) return absl::OkStatus();
  RETURN_IF_ERROR(matches.status());
  ASSIGN_OR_RETURN(const bool to_trash, UsesTrash(call, matches->front()));
  absl::Status status;
  for (const FileInfo& file : *matches) {
    const std::string name = AsTyped(file.path, path, call.default_fs);
    if (file.is_folder && !call.Has("-r") && !call.Has("-R")) {
      status.Update(Invalid("`{}': Is a directory", name));
    } else if (to_trash) {
      RETURN_IF_ERROR(MoveToTrash(file));
    } else {
      RETURN_IF_ERROR(RemoveFiles(file.path, true));
      fmt::print("Deleted {}\n", Printable(name));
    }
  }
  return status;
}

absl::Status RemoveFolder(const FsCall& call, const std::string& path) {
  ASSIGN_OR_RETURN(const std::vector<FileInfo> matches, call.Match(path));
  for (const FileInfo& folder : matches) {
    if (!folder.is_folder) return Invalid("`{}': Is not a directory", folder.path);
    ASSIGN_OR_RETURN(const std::vector<FileInfo> entries, ListFiles(folder.path, false));
    if (!entries.empty()) return Invalid("`{}': Directory is not empty", folder.path);
    RETURN_IF_ERROR(RemoveFiles(folder.path, true));
  }
  return absl::OkStatus();
}

}  // namespace millrace::hadoop
