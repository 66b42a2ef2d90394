#include "common/storage/folder_storage.h"

#include <glog/logging.h>

#include "common/storage/concurrently.h"
#include "common/storage/path.h"

namespace millrace {
namespace {

// Leaves room for the rest of the hidden folder's name, within the usual 255 bytes.
constexpr size_t kMaxNameShown = 240;

std::string AttemptsIn(const std::string& run) { return JoinPath(run, "attempts"); }
std::string PublishIn(const std::string& run) { return JoinPath(run, "publish"); }
std::string OldIn(const std::string& run) { return JoinPath(run, "old"); }

}  // namespace

absl::StatusOr<pb::Staging> FolderStorage::Reserve(const std::string& job_id,
                                                   const pb::JobSpec& spec,
                                                   const pb::Staging* journalled) {
  if (journalled != nullptr) {
    RETURN_IF_ERROR(Resume(*journalled));
    return *journalled;
  }
  ASSIGN_OR_RETURN(const std::string output, PrepareOutput(spec.output()));
  if (BaseName(output).empty()) return Invalid("the output cannot be the root folder {}", output);
  pb::Staging staging;
  staging.set_output(output);
  staging.set_folder(JoinPath(
      ParentOf(output), fmt::format(".{}.millrace/{}", BaseName(output).substr(0, kMaxNameShown),
                                    NewRunName(job_id))));
  staging.set_overwrite(spec.overwrite());
  staging.set_scratch(spec.scratch_output());

  RETURN_IF_ERROR(HoldLock(staging));
  if (absl::Status failure = Prepare(staging); !failure.ok()) {
    Abort(staging).IgnoreError();
    return failure;
  }
  return staging;
}

absl::StatusOr<std::unique_ptr<Writer>> FolderStorage::Stage(const pb::Staging& staging,
                                                             uint64_t attempt_id,
                                                             const std::string& name) {
  RETURN_IF_ERROR(CheckOutputName(name));
  pb::Receipt receipt;
  receipt.set_name(name);
  receipt.set_token(fmt::format("{}.{}", attempt_id, name));
  auto writer = CreateStaged(JoinPath(AttemptsIn(staging.folder()), receipt.token()), receipt,
                             !staging.scratch());
  if (absl::IsNotFound(writer.status())) {
    return Unavailable(
        "this worker cannot see the folder that the master made for the output {}; the output "
        "must be on storage that they share",
        staging.output());
  }
  return writer;
}

absl::Status FolderStorage::Commit(const pb::Staging& staging,
                                   const std::vector<pb::Receipt>& receipts) {
  RETURN_IF_ERROR(CheckReceipts(receipts));
  ASSIGN_OR_RETURN(const bool published, HasIdentity(staging.output(), staging));
  if (!published) {
    RETURN_IF_ERROR(Resume(staging));
    RETURN_IF_ERROR(Gather(staging, receipts));
    RETURN_IF_ERROR(Publish(staging));
  }
  if (!staging.scratch()) RETURN_IF_ERROR(Sync(ParentOf(staging.output())));
  // The output stands, so the job has succeeded whatever is left over.
  const absl::Status cleared = Abort(staging);
  LOG_IF(WARNING, !cleared.ok()) << cleared.message();
  return absl::OkStatus();
}

absl::Status FolderStorage::Abort(const pb::Staging& staging) {
  // Another job that has the lock has discarded this run, and will clear the hidden folder.
  const absl::Status locked = HoldLock(staging);
  if (absl::IsInvalidArgument(locked)) return absl::OkStatus();
  absl::Status status = Discard(staging.folder(), staging.output());
  status.Update(locks_.Release(staging));
  return status;
}

absl::Status FolderStorage::HoldLock(const pb::Staging& staging) {
  return locks_.Hold(staging, [&] { return Lock(staging); });
}

// Makes this run's folders, and clears away those of killed runs.
absl::Status FolderStorage::Prepare(pb::Staging& staging) {
  // Made first, so that publish/ cannot inherit a killed run's inode, and with it its identity.
  RETURN_IF_ERROR(MakeFolders(AttemptsIn(staging.folder())));
  RETURN_IF_ERROR(MakeFolders(PublishIn(staging.folder())));
  ASSIGN_OR_RETURN(const FileInfo publish, Stat(PublishIn(staging.folder())));
  staging.set_identity(publish.identity);

  ASSIGN_OR_RETURN(const auto entries, List(ParentOf(staging.folder())));
  for (const FileInfo& entry : entries) {
    if (entry.is_folder && entry.path != staging.folder()) {
      RETURN_IF_ERROR(Discard(entry.path, staging.output()));
    }
  }
  return CheckOutput(staging).status();
}

// Makes sure that the run is published, or else is still there and locked.
absl::Status FolderStorage::Resume(const pb::Staging& staging) {
  ASSIGN_OR_RETURN(const bool published, HasIdentity(staging.output(), staging));
  if (published) return absl::OkStatus();
  RETURN_IF_ERROR(HoldLock(staging));
  ASSIGN_OR_RETURN(const bool waiting, HasIdentity(PublishIn(staging.folder()), staging));
  if (waiting) return absl::OkStatus();
  Abort(staging).IgnoreError();
  return StagingLost(staging);
}

absl::StatusOr<bool> FolderStorage::HasIdentity(const std::string& folder,
                                                const pb::Staging& staging) {
  ASSIGN_OR_RETURN(const auto info, StatIfExists(*this, folder));
  return info && info->identity == staging.identity();
}

// Returns whether there is an earlier output, and refuses one that must not be replaced.
absl::StatusOr<bool> FolderStorage::CheckOutput(const pb::Staging& staging) {
  ASSIGN_OR_RETURN(const auto output, StatIfExists(*this, staging.output()));
  if (!output) return false;
  if (!output->is_folder) return OutputIsNoFolder(staging.output());
  std::vector<FileInfo> entries;
  if (staging.overwrite()) {
    ASSIGN_OR_RETURN(entries, List(staging.output()));
  }
  RETURN_IF_ERROR(CheckReplaceable(staging, entries));
  return true;
}

// Fills publish/ with the winners and _SUCCESS, and nothing else.
absl::Status FolderStorage::Gather(const pb::Staging& staging,
                                   const std::vector<pb::Receipt>& receipts) {
  const std::string publish = PublishIn(staging.folder());
  const auto move = [&](size_t i) -> absl::Status {
    RETURN_IF_ERROR(CheckOutputName(receipts[i].token()));
    const absl::Status moved = Rename(JoinPath(AttemptsIn(staging.folder()), receipts[i].token()),
                                      JoinPath(publish, receipts[i].name()));
    // An earlier try may have moved it. The tally tells.
    return absl::IsNotFound(moved) || absl::IsAlreadyExists(moved) ? absl::OkStatus() : moved;
  };
  RETURN_IF_ERROR(ForEachConcurrently(receipts.size(), move, IsUrl(publish) ? kRequestsAtOnce : 1));

  ASSIGN_OR_RETURN(auto entries, List(publish));
  const Tally tally = TallyParts(staging, receipts, std::move(entries));
  RETURN_IF_ERROR(tally.complete);
  for (const FileInfo& other : tally.others) RETURN_IF_ERROR(Remove(other.path));

  // It has no content, so syncing the folder is enough.
  ASSIGN_OR_RETURN(const auto marker, CreateStaged(JoinPath(publish, kSuccessName), {}, false));
  RETURN_IF_ERROR(marker->Close().status());
  return staging.scratch() ? absl::OkStatus() : Sync(publish);
}

absl::Status FolderStorage::Publish(const pb::Staging& staging) {
  const std::string publish = PublishIn(staging.folder());
  // Checked again, since anything may have been put there while the job ran.
  ASSIGN_OR_RETURN(const bool replacing, CheckOutput(staging));
  if (replacing) {
    absl::Status exchanged = Exchange(publish, staging.output());
    if (!absl::IsUnimplemented(exchanged)) return exchanged;
    RETURN_IF_ERROR(Rename(staging.output(), OldIn(staging.folder())));
  }
  return Rename(publish, staging.output());
}

// Removes a run's folder. If the run had only set the earlier output aside, that is put back.
absl::Status FolderStorage::Discard(const std::string& run, const std::string& output) {
  ASSIGN_OR_RETURN(const auto unpublished, StatIfExists(*this, PublishIn(run)));
  if (unpublished) {
    const absl::Status restored = Rename(OldIn(run), output);
    if (!absl::IsNotFound(restored) && !absl::IsAlreadyExists(restored)) RETURN_IF_ERROR(restored);
  }
  return Remove(run);
}

}  // namespace millrace
