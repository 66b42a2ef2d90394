#include "worker/agent/slots.h"

#include <sys/stat.h>
#include <unistd.h>

#include "common/limits.h"
#include "common/text.h"
#include "worker/agent/work_folders.h"
#include "worker/shuffle/paths.h"

namespace millrace {
namespace {

constexpr absl::Duration kFetchRetryInterval = absl::Milliseconds(200);

// A larger message would break the stream to the master, again and again.
absl::Status CheckSize(const pb::TaskResult& result) {
  constexpr size_t kLimit = limits::kMaxMessageSize / 2;
  if (result.ByteSizeLong() <= kLimit) return absl::OkStatus();
  return Invalid("the task's report, with its counters and skipped records, is larger than {}",
                 FormatBytes(kLimit));
}

}  // namespace

pb::AttemptEnded EndOf(uint64_t attempt_id, absl::StatusOr<pb::TaskResult> result) {
  pb::AttemptEnded ended;
  ended.set_attempt_id(attempt_id);
  if (result.ok()) {
    *ended.mutable_result() = *std::move(result);
  } else {
    ended.mutable_result()->mutable_failure()->set_message(Message(result.status()));
  }
  return ended;
}

Slots::Slots(std::vector<std::unique_ptr<Runner>> runners, BlobCache& blobs, MasterLink& link,
             Report report)
    : blobs_(blobs), link_(link), report_(std::move(report)) {
  for (auto& runner : runners) threads_.emplace_back(&Slots::Serve, this, std::move(runner));
}

Slots::~Slots() {
  const absl::MutexLock lock(&mutex_);
  closing_ = true;
}

void Slots::Add(Assignment assignment) {
  const absl::MutexLock lock(&mutex_);
  waiting_.push_back(std::move(assignment));
}

std::optional<Assignment> Slots::Take() {
  const auto ready = [this] { return closing_ || !waiting_.empty(); };
  const absl::MutexLock lock(&mutex_, absl::Condition(&ready));
  if (closing_) return std::nullopt;
  Assignment next = std::move(waiting_.front());
  waiting_.pop_front();
  return next;
}

void Slots::Serve(std::unique_ptr<Runner> runner) {
  while (std::optional<Assignment> assignment = Take()) {
    pb::Task& task = assignment->task;
    const std::string map_output =
        MapOutputPath(task.local().work_dirs(), task.job_id(), task.attempt_id());
    const std::string scratch = map_output + ".scratch";
    task.mutable_local()->set_scratch_dir(scratch);
    const uint64_t id = task.attempt_id();
    pb::AttemptEnded ended = EndOf(id, Run(*std::move(assignment), *runner));
    ended.set_log_tail(runner->TakeLog());
    if (ended.result().has_failure()) unlink(map_output.c_str());
    if (rmdir(scratch.c_str()) != 0) RemoveTree(scratch);
    report_(std::move(ended));
    runner->Prepare();
  }
}

absl::StatusOr<pb::TaskResult> Slots::Run(Assignment assignment, Runner& runner) {
  auto& [task, spec, attempt] = assignment;
  RETURN_IF_ERROR(attempt->CheckAlive());
  pb::Task::Local& local = *task.mutable_local();
  std::vector<BlobCache::Hold> held;
  if (!spec->plugin_digest().empty()) {
    ASSIGN_OR_RETURN(held.emplace_back(), Fetch(spec->plugin_digest(), *attempt));
    local.set_plugin(*held.back());
  }
  for (const pb::JobSpec::SideFile& shipped : spec->side_files()) {
    ASSIGN_OR_RETURN(held.emplace_back(), Fetch(shipped.digest(), *attempt));
    pb::Task::Local::SideFile& copy = *local.add_side_files();
    copy.set_name(shipped.name());
    copy.set_origin(shipped.origin());
    copy.set_path(*held.back());
  }
  if (local.plugin().empty()) return Unavailable("this worker has no job named {}", spec->job());
  if (mkdir(local.scratch_dir().c_str(), 0700) != 0) {
    return SystemError("cannot make {}", local.scratch_dir());
  }
  ASSIGN_OR_RETURN(pb::TaskResult result, runner.Run(std::move(task), *attempt));
  RETURN_IF_ERROR(CheckSize(result));
  return result;
}

// The master's absence is not the attempt's fault, so it waits.
absl::StatusOr<BlobCache::Hold> Slots::Fetch(const std::string& digest,
                                             const LiveAttempt& attempt) {
  const auto download = [&](const BlobCache::Sink& sink) {
    return link_.FetchBlob(digest, [&](std::string_view bytes) {
      RETURN_IF_ERROR(attempt.CheckAlive());
      return sink(bytes);
    });
  };
  while (true) {
    absl::StatusOr<BlobCache::Hold> blob = blobs_.Get(digest, download);
    if (!absl::IsUnavailable(blob.status())) return blob;
    RETURN_IF_ERROR(attempt.CheckAlive(kFetchRetryInterval));
  }
}

}  // namespace millrace
