#include "common/storage/s3/s3.h"

#include <glog/logging.h>

#include <algorithm>

#include "common/storage/concurrently.h"
#include "common/storage/lease.h"
#include "common/storage/output.h"
#include "common/storage/path.h"
#include "common/storage/s3/objects.h"
#include "common/storage/s3/upload.h"

namespace millrace {
namespace {

constexpr char kStagingName[] = "_millrace";
constexpr char kOpenName[] = ".open";
constexpr char kRunHeader[] = "x-amz-meta-millrace-run";

std::string RunHeader(const pb::Staging& staging) {
  return fmt::format("{}: {}", kRunHeader, staging.identity());
}

class S3Storage final : public S3Objects {
 public:
  using S3Objects::S3Objects;

  absl::StatusOr<pb::Staging> Reserve(const std::string& job_id, const pb::JobSpec& spec,
                                      const pb::Staging* journalled) override {
    if (journalled != nullptr) {
      RETURN_IF_ERROR(Resume(*journalled).status());
      return *journalled;
    }
    ASSIGN_OR_RETURN(const std::string output, QualifyPath(spec.output()));
    if (BaseName(output).empty()) return Invalid("the output cannot be a whole bucket: {}", output);
    ASSIGN_OR_RETURN(const auto existing, StatIfExists(*this, output));
    if (existing && !existing->is_folder) return OutputIsNoFolder(output);
    pb::Staging staging;
    staging.set_output(output);
    staging.set_identity(NewRunName(job_id));
    staging.set_folder(fmt::format("{}/{}/{}", output, kStagingName, staging.identity()));
    staging.set_overwrite(spec.overwrite());

    RETURN_IF_ERROR(HoldLock(staging));
    if (absl::Status failure = Prepare(staging); !failure.ok()) {
      Abort(staging).IgnoreError();
      return failure;
    }
    return staging;
  }

  absl::StatusOr<std::unique_ptr<Writer>> Stage(const pb::Staging& staging, uint64_t /*attempt_id*/,
                                                const std::string& name) override {
    RETURN_IF_ERROR(CheckOutputName(name));
    return WritePending(bucket(), JoinPath(staging.output(), name),
                        [this, staging, name] { return BeginStaged(staging, name); });
  }

  absl::Status Commit(const pb::Staging& staging,
                      const std::vector<pb::Receipt>& receipts) override {
    RETURN_IF_ERROR(CheckReceipts(receipts));
    ASSIGN_OR_RETURN(const bool published, Resume(staging));
    if (!published) {
      RETURN_IF_ERROR(Withdraw(staging, receipts));
      RETURN_IF_ERROR(ForEachConcurrently(
          receipts.size(), [&](size_t i) { return Complete(staging, receipts[i]); }));
      RETURN_IF_ERROR(KeepOnly(staging, receipts));
      RETURN_IF_ERROR(PutEmpty(JoinPath(staging.output(), kSuccessName), {RunHeader(staging)}));
    }
    // The output stands, so the job has succeeded whatever is left over.
    const absl::Status cleared = Abort(staging);
    LOG_IF(WARNING, !cleared.ok()) << cleared.message();
    return absl::OkStatus();
  }

  absl::Status Abort(const pb::Staging& staging) override {
    // Another job that has the lock has discarded this run, and the pending uploads are its own.
    const absl::Status locked = HoldLock(staging);
    if (!locked.ok()) return absl::IsInvalidArgument(locked) ? absl::OkStatus() : locked;
    absl::Status status = Discard(staging.folder(), staging.output());
    status.Update(locks_.Release(staging));
    return status;
  }

 private:
  absl::Status HoldLock(const pb::Staging& staging) {
    return locks_.Hold(staging, [&] { return TakeLease(*this, staging, [] {}); });
  }

  absl::Status PutEmpty(const std::string& path, std::vector<std::string> headers = {}) {
    return bucket().Ask({.method = "PUT", .path = path, .headers = std::move(headers)}).status();
  }

  absl::StatusOr<bool> WasMadeBy(std::string_view run, const std::string& path) {
    const absl::StatusOr<HttpResponse> head = bucket().Ask({.method = "HEAD", .path = path});
    if (absl::IsNotFound(head.status())) return false;
    RETURN_IF_ERROR(head.status());
    return head->Header(kRunHeader) == run;
  }

  absl::Status CheckOpen(const pb::Staging& staging) {
    const absl::Status open =
        bucket().Ask({.method = "HEAD", .path = JoinPath(staging.folder(), kOpenName)}).status();
    return absl::IsNotFound(open) ? StagingLost(staging) : open;
  }

  absl::StatusOr<std::vector<FileInfo>> ListOutput(const pb::Staging& staging) {
    ASSIGN_OR_RETURN(std::vector<FileInfo> entries, List(staging.output()));
    std::erase_if(entries, [](const FileInfo& entry) {
      return entry.is_folder && BaseName(entry.path) == kStagingName;
    });
    return entries;
  }

  // Clears away killed runs, and opens this one.
  absl::Status Prepare(const pb::Staging& staging) {
    ASSIGN_OR_RETURN(const auto runs, List(ParentOf(staging.folder())));
    for (const FileInfo& run : runs) {
      if (run.is_folder) RETURN_IF_ERROR(Discard(run.path, staging.output()));
    }
    ASSIGN_OR_RETURN(const auto entries, ListOutput(staging));
    if (!entries.empty()) RETURN_IF_ERROR(CheckReplaceable(staging, entries));
    return PutEmpty(JoinPath(staging.folder(), kOpenName), {RunHeader(staging)});
  }

  // Returns whether the run is published. If not, makes sure that it is still open, and locked.
  absl::StatusOr<bool> Resume(const pb::Staging& staging) {
    ASSIGN_OR_RETURN(const bool published,
                     WasMadeBy(staging.identity(), JoinPath(staging.output(), kSuccessName)));
    if (published) return true;
    RETURN_IF_ERROR(HoldLock(staging));
    const absl::Status open = CheckOpen(staging);
    if (absl::IsInvalidArgument(open)) Abort(staging).IgnoreError();
    RETURN_IF_ERROR(open);
    return false;
  }

  // If the run is still open after the first two steps, Discard is bound to see them both.
  absl::StatusOr<std::string> BeginStaged(const pb::Staging& staging, const std::string& name) {
    const std::string note = JoinPath(staging.folder(), name);
    const std::string path = JoinPath(staging.output(), name);
    RETURN_IF_ERROR(PutEmpty(note));
    ASSIGN_OR_RETURN(std::string id, BeginUpload(bucket(), path, {RunHeader(staging)}));
    absl::Status open = CheckOpen(staging);
    if (open.ok()) return id;
    AbortUpload(bucket(), path, id).IgnoreError();
    if (absl::IsInvalidArgument(open)) RemoveObject(note).IgnoreError();
    return open;
  }

  // Takes _SUCCESS from an earlier output, once sure that the new one can take its place.
  absl::Status Withdraw(const pb::Staging& staging, const std::vector<pb::Receipt>& receipts) {
    ASSIGN_OR_RETURN(auto listed, ListOutput(staging));
    const std::vector<FileInfo> entries = TallyParts(staging, receipts, std::move(listed)).others;
    if (entries.empty()) return absl::OkStatus();
    RETURN_IF_ERROR(CheckReplaceable(staging, entries));

    const std::string success = JoinPath(staging.output(), kSuccessName);
    if (std::ranges::count(entries, success, &FileInfo::path) == 0) return absl::OkStatus();
    RETURN_IF_ERROR(ForEachConcurrently(receipts.size(), [&](size_t i) {
      const absl::Status pending = CheckUpload(
          bucket(), JoinPath(staging.output(), receipts[i].name()), receipts[i].token());
      return absl::IsNotFound(pending) ? PartLost(staging, receipts[i].name()) : pending;
    }));
    return RemoveObject(success);
  }

  absl::Status Complete(const pb::Staging& staging, const pb::Receipt& receipt) {
    const std::string path = JoinPath(staging.output(), receipt.name());
    absl::Status completed = CompleteUpload(bucket(), path, receipt.token());
    if (!absl::IsNotFound(completed)) return completed;
    ASSIGN_OR_RETURN(const bool done_before, WasMadeBy(staging.identity(), path));
    return done_before ? absl::OkStatus() : PartLost(staging, receipt.name());
  }

  // Checks the new parts, and removes what is left of an earlier output.
  absl::Status KeepOnly(const pb::Staging& staging, const std::vector<pb::Receipt>& receipts) {
    ASSIGN_OR_RETURN(auto entries, ListOutput(staging));
    const Tally tally = TallyParts(staging, receipts, std::move(entries));
    RETURN_IF_ERROR(tally.complete);
    const std::vector<FileInfo>& others = tally.others;
    if (!others.empty()) RETURN_IF_ERROR(CheckReplaceable(staging, others));
    return ForEachConcurrently(others.size(), [&](size_t i) { return Remove(others[i].path); });
  }

  // Aborts a run's uploads, and removes the parts that it showed without reaching _SUCCESS.
  absl::Status Discard(const std::string& run, const std::string& output) {
    RETURN_IF_ERROR(RemoveObject(JoinPath(run, kOpenName)));
    ASSIGN_OR_RETURN(const bool published,
                     WasMadeBy(BaseName(run), JoinPath(output, kSuccessName)));
    ASSIGN_OR_RETURN(const auto notes, List(run));
    return ForEachConcurrently(notes.size(), [&](size_t i) -> absl::Status {
      const std::string path = JoinPath(output, BaseName(notes[i].path));
      RETURN_IF_ERROR(AbortUploadsAt(bucket(), path));
      if (!published) {
        ASSIGN_OR_RETURN(const bool shown, WasMadeBy(BaseName(run), path));
        if (shown) RETURN_IF_ERROR(RemoveObject(path));
      }
      return RemoveObject(notes[i].path);
    });
  }

  OutputLocks locks_;
};

}  // namespace

absl::StatusOr<std::unique_ptr<Storage>> MakeS3Storage(const std::string& url) {
  const std::string bucket(SplitPath(url).authority);
  // It may become part of a host's name.
  if (bucket.empty() || PercentEncode(bucket) != bucket) {
    return Invalid("{} names no bucket; write s3://BUCKET/PATH", url);
  }
  return std::make_unique<S3Storage>(bucket);
}

}  // namespace millrace
