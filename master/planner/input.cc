#include "master/planner/input.h"

#include <absl/container/flat_hash_map.h>
#include <absl/container/flat_hash_set.h>
#include <absl/strings/str_join.h>

#include <algorithm>

#include "common/input_format.h"
#include "common/limits.h"
#include "common/storage/concurrently.h"
#include "common/storage/glob.h"
#include "common/storage/output.h"
#include "common/storage/path.h"

namespace millrace {
namespace {

// Each look at a remote file costs a round trip. The tasks check the others as they read them.
constexpr size_t kMaxRemoteFilesOpened = 100;

class Lister {
 public:
  explicit Lister(const pb::JobSpec& spec) : spec_(spec) {}

  // The side files are left out of folders and globs. One that the master cannot see is in neither.
  void NoteSideFiles() {
    for (const pb::JobSpec::SideFile& side_file : spec_.side_files()) {
      const absl::StatusOr<Storage*> storage = StorageFor(side_file.origin());
      if (!storage.ok()) continue;
      const absl::StatusOr<FileInfo> origin = (*storage)->Stat(side_file.origin());
      if (origin.ok()) side_files_.insert(Fingerprint(*origin));
    }
  }

  absl::Status NoteWhatOverwriteRemoves() {
    if (!spec_.overwrite()) return absl::OkStatus();
    ASSIGN_OR_RETURN(Storage* const storage, StorageFor(spec_.output()));
    ASSIGN_OR_RETURN(const auto output, StatIfExists(*storage, spec_.output()));
    if (!output || !output->is_folder) return absl::OkStatus();
    doomed_.insert(Fingerprint(*output));
    ASSIGN_OR_RETURN(const auto entries, storage->List(spec_.output()));
    for (const FileInfo& entry : entries) doomed_.insert(Fingerprint(entry));
    return absl::OkStatus();
  }

  // Adds the files of one --input flag.
  absl::Status AddInput(const std::string& path, uint32_t tag) {
    ASSIGN_OR_RETURN(storage_, StorageFor(path));
    tag_ = tag;
    const auto matches = Glob(path, HiddenNames::kSkip);
    if (absl::IsNotFound(matches.status())) {
      return Invalid("the input {}{}", Message(matches.status()),
                     IsUrl(path) ? ""
                                 : " (as the master sees it; on a cluster, input must be on "
                                   "storage that all machines share)");
    }
    RETURN_IF_ERROR(matches.status());
    const size_t first = files_.size();
    for (const FileInfo& match : *matches) {
      if (match.path != path && IsSideFile(match)) continue;
      RETURN_IF_ERROR(match.is_folder ? AddFolder(match) : AddFile(match, InJobOutput(match)));
    }
    std::ranges::sort(files_.begin() + first, files_.end(), {}, &InputFile::path);
    return absl::OkStatus();
  }

  std::vector<InputFile> TakeFiles() { return std::move(files_); }

 private:
  bool IsSideFile(const FileInfo& file) const {
    return !side_files_.empty() && side_files_.contains(Fingerprint(file));
  }

  bool InJobOutput(const FileInfo& file) {
    const auto [known, is_new] = job_outputs_.try_emplace(ParentOf(file.path));
    if (is_new) known->second = storage_->Stat(JoinPath(known->first, kSuccessName)).ok();
    return known->second;
  }

  absl::Status CheckSurvives(const FileInfo& input) const {
    if (doomed_.empty()) return absl::OkStatus();
    if (!doomed_.contains(Fingerprint(input)) &&
        !input.path.starts_with(JoinPath(spec_.output(), ""))) {
      return absl::OkStatus();
    }
    return Invalid("--overwrite would destroy the input {}; choose another output than {}",
                   input.path, spec_.output());
  }

  absl::Status AddFolder(const FileInfo& folder) {
    RETURN_IF_ERROR(CheckSurvives(folder));
    if (std::ranges::count(ancestors_, Fingerprint(folder)) > 0) {
      return Invalid("the input {} is a link to a folder that holds it", folder.path);
    }
    ancestors_.push_back(Fingerprint(folder));
    ASSIGN_OR_RETURN(const auto entries, storage_->List(folder.path));
    const bool job_output = std::ranges::any_of(
        entries, [](const FileInfo& entry) { return BaseName(entry.path) == kSuccessName; });
    for (const FileInfo& entry : entries) {
      if (IsHidden(BaseName(entry.path)) || IsSideFile(entry)) continue;
      if (entry.is_folder && !spec_.settings().input().recursive()) {
        return Invalid("the input {} holds the sub-folder {}; add --recursive to read that too",
                       folder.path, BaseName(entry.path));
      }
      RETURN_IF_ERROR(entry.is_folder ? AddFolder(entry) : AddFile(entry, job_output));
    }
    ancestors_.pop_back();
    return absl::OkStatus();
  }

  absl::Status AddFile(const FileInfo& file, bool job_output) {
    RETURN_IF_ERROR(CheckSurvives(file));
    if (file.is_special) {
      return Invalid("the input {} is a pipe, a device or a broken link; save its data in a file",
                     file.path);
    }
    if (files_.size() == limits::kMaxInputFiles) {
      return Invalid("the input has over {} files; join small ones, or run several jobs",
                     limits::kMaxInputFiles);
    }
    files_.push_back({file.path, file.version, file.size, file.block_size, tag_, job_output});
    return absl::OkStatus();
  }

  const pb::JobSpec& spec_;
  absl::flat_hash_set<std::string> side_files_;
  absl::flat_hash_set<std::string> doomed_;
  absl::flat_hash_map<std::string, bool> job_outputs_;
  std::vector<InputFile> files_;

  // Of the input that is being added.
  Storage* storage_ = nullptr;
  uint32_t tag_ = 0;
  std::vector<std::string> ancestors_;
};

absl::StatusOr<uint32_t> TagOf(const pb::JobSpec::Input& input, const pb::JobInfo& info) {
  if (input.tag().empty() && info.input_tags().empty()) return 0;
  if (info.input_tags().empty()) return Invalid("{} takes no tags on its inputs", info.name());
  std::vector<std::string> tags;
  for (const pb::JobInfo::Named& tag : info.input_tags()) {
    if (tag.name() == input.tag()) return tags.size();
    tags.push_back(tag.name());
  }
  return Invalid("{} needs each input tagged with one of {}, as in --input {}={}", info.name(),
                 absl::StrJoin(tags, ", "), tags.front(), input.path());
}

absl::Status CheckNameAndSize(const InputFile& file, const pb::JobInfo& info) {
  RETURN_IF_ERROR(CheckFormatByName(file.path));
  if (info.record_size() == 0 || CompressionOf(file.path) != Compression::kNone ||
      file.size % info.record_size() == 0) {
    return absl::OkStatus();
  }
  return Invalid("{} has {} bytes, which is not a whole number of {}'s {}-byte records", file.path,
                 file.size, info.name(), info.record_size());
}

absl::Status CheckContent(const InputFile& file, const pb::JobInfo& info) {
  std::string start;
  RETURN_IF_ERROR(ReadThrough({.path = file.path}, std::min<uint64_t>(file.size, kFormatMarkSize),
                              [&](std::string_view bytes) {
                                start += bytes;
                                return absl::OkStatus();
                              }));
  return info.record_size() == 0 ? CheckFormatByContent(file.path, start) : absl::OkStatus();
}

}  // namespace

absl::StatusOr<std::vector<InputFile>> ListInput(const pb::JobSpec& spec, const pb::JobInfo& info) {
  Lister lister(spec);
  lister.NoteSideFiles();
  RETURN_IF_ERROR(lister.NoteWhatOverwriteRemoves());
  for (const pb::JobSpec::Input& input : spec.inputs()) {
    ASSIGN_OR_RETURN(const uint32_t tag, TagOf(input, info));
    ASSIGN_OR_RETURN(const std::string path, QualifyPath(input.path()));
    RETURN_IF_ERROR(lister.AddInput(path, tag));
  }
  return lister.TakeFiles();
}

absl::Status CheckInputFiles(const std::vector<InputFile>& files, const pb::JobInfo& info) {
  std::vector<const InputFile*> remote;
  for (const InputFile& file : files) {
    if (file.size == 0) continue;
    RETURN_IF_ERROR(CheckNameAndSize(file, info));
    if (!IsUrl(file.path)) {
      RETURN_IF_ERROR(CheckContent(file, info));
    } else if (remote.size() < kMaxRemoteFilesOpened) {
      remote.push_back(&file);
    }
  }
  return ForEachConcurrently(remote.size(),
                             [&](size_t i) { return CheckContent(*remote[i], info); });
}

}  // namespace millrace
