#include "master/front_desk.h"

#include <algorithm>

#include "common/crypto.h"
#include "master/job_spec.h"

namespace millrace {
namespace {

constexpr size_t kMaxRequestIdSize = 64;
// It travels in a gRPC trailer, which holds 8 KiB and may triple each byte.
constexpr size_t kMaxRefusalSize = 2400;

std::set<std::string> BlobsOf(const pb::JobSpec& spec) {
  std::set<std::string> digests;
  if (!spec.plugin_digest().empty()) digests.insert(spec.plugin_digest());
  for (const pb::JobSpec::SideFile& file : spec.side_files()) digests.insert(file.digest());
  return digests;
}

// A status costs more the more tasks there are, so a huge job's is made less often.
absl::Duration WatchInterval(const pb::JobStatus& status) {
  uint32_t tasks = 0;
  for (const pb::StageStatus& stage : status.stages()) tasks += stage.tasks();
  return absl::Milliseconds(std::clamp(tasks / 100, 200U, 5000U));
}

}  // namespace

pb::InstalledJobs FrontDesk::Installed() {
  return loop_.With([](const Scheduler& scheduler, Millis) {
    pb::InstalledJobs installed;
    for (const auto& [name, info] : scheduler.roster().Installed()) *installed.add_jobs() = *info;
    return installed;
  });
}

pb::BlobNames FrontDesk::FindMissingBlobs(const pb::BlobNames& names) {
  pb::BlobNames missing;
  for (const std::string& digest : names.digests()) {
    if (!blobs_.Touch(digest)) missing.add_digests(digest);
  }
  return missing;
}

absl::Status FrontDesk::AddBlob(const std::string& digest,
                                const std::function<std::string()>& next) {
  std::set<std::string> in_use;
  loop_.With([&](const Scheduler& scheduler, Millis) {
    for (const Job* job : scheduler.Jobs()) in_use.merge(BlobsOf(job->spec()));
  });
  return blobs_.Add(digest, in_use, next);
}

absl::StatusOr<std::string> FrontDesk::Submit(const pb::SubmitRequest& request) {
  if (request.request_id().empty() || request.request_id().size() > kMaxRequestIdSize) {
    return Invalid("a submit needs a request id of 1 to {} bytes", kMaxRequestIdSize);
  }
  std::string job_id = "job-" + Sha256(request.request_id()).substr(0, 12);
  RETURN_IF_ERROR(Admit(job_id, request));
  RETURN_IF_ERROR(AwaitVerdict(job_id));
  // The job's tasks are already running, so this sync costs the job no time.
  RETURN_IF_ERROR(loop_.Sync());
  return job_id;
}

absl::Status FrontDesk::Admit(const std::string& job_id, const pb::SubmitRequest& request) {
  RETURN_IF_ERROR(CheckLimits(request.spec()));
  const absl::MutexLock lock(&admitting_);
  if (absl::Status known = view_.Job(job_id).status(); !absl::IsNotFound(known)) return known;
  for (const std::string& digest : BlobsOf(request.spec())) {
    if (!blobs_.Touch(digest)) return Invalid("a plugin or side file of the job was not shipped");
  }
  pb::Change::Submitted submitted;
  *submitted.mutable_spec() = request.spec();
  *submitted.mutable_info() = request.info();
  submitted.set_shuffle_token(RandomToken());
  return loop_.With([&](Scheduler& scheduler, Millis now) {
    return scheduler.Submit(job_id, std::move(submitted), now);
  });
}

// A job that is refused while its submitter waits is left out of the history.
absl::Status FrontDesk::AwaitVerdict(const std::string& job_id) {
  bool gone = false;
  const auto decided = [&](const Scheduler& scheduler) {
    const Job* job = scheduler.FindJob(job_id);
    gone = job == nullptr;
    if (gone || job->planned()) return true;
    return !job->conclusion() && job->spec().plugin_digest().empty() &&
           scheduler.roster().connected() == 0;
  };
  if (!loop_.Await(decided, absl::InfiniteDuration())) return Unavailable("the master is stopping");
  if (!gone) return absl::OkStatus();
  ASSIGN_OR_RETURN(const pb::JobStatus status, view_.Job(job_id));
  if (!status.failure().refused()) return absl::OkStatus();
  RETURN_IF_ERROR(journal_.Erase(job_id));
  return Invalid("{}", status.failure().message().substr(0, kMaxRefusalSize));
}

absl::Status FrontDesk::Watch(const std::string& job_id,
                              const std::function<bool(pb::JobStatus)>& show) {
  const auto released = [&](const Scheduler& scheduler) { return !scheduler.FindJob(job_id); };
  while (!loop_.stopped()) {
    ASSIGN_OR_RETURN(pb::JobStatus status, view_.Job(job_id));
    const bool final = status.state() >= pb::JobStatus::SUCCEEDED;
    // The end is told only once it is journalled, so that no restart can take it back.
    if (final && !loop_.Await(released, absl::InfiniteDuration())) break;
    const absl::Duration interval = WatchInterval(status);
    if (!show(std::move(status)) || final) return absl::OkStatus();
    loop_.Await(released, interval);
  }
  return Unavailable("the master is stopping");
}

absl::Status FrontDesk::Kill(const std::string& job_id) {
  RETURN_IF_ERROR(view_.Job(job_id).status());
  loop_.With([&](Scheduler& scheduler, Millis now) { scheduler.Kill(job_id, now); });
  return loop_.Sync();
}

absl::Status FrontDesk::Drain(const std::string& worker_name) {
  return loop_.With(
      [&](Scheduler& scheduler, Millis now) { return scheduler.Drain(worker_name, now); });
}

}  // namespace millrace
