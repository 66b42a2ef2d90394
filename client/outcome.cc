#include "client/outcome.h"

#include <iostream>

#include "client/job_text.h"
#include "common/json.h"
#include "common/program.h"

namespace millrace {

Outcome Outcome::Of(pb::JobStatus job) {
  const bool succeeded = job.state() == pb::JobStatus::SUCCEEDED;
  return {succeeded ? kSucceeded : job.failure().refused() ? kRefused : kFailed, std::move(job)};
}

Outcome Outcome::Refused(absl::Status why) {
  pb::JobStatus job;
  job.set_state(pb::JobStatus::FAILED);
  job.mutable_failure()->set_refused(true);
  job.mutable_failure()->set_message(Message(why));
  return {kRefused, std::move(job), std::move(why)};
}

Outcome Outcome::Lost(pb::JobStatus job, const absl::Status& why) {
  const std::string next = job.id().empty() ? "jobs" : "wait " + job.id();
  absl::Status error =
      Unavailable("{}\nThe job may still run; `mr-ctl {}` will tell.", Message(why), next);
  job.set_diagnosis(Message(error));
  return {kLostMaster, std::move(job), std::move(error)};
}

Outcome FollowJob(const MasterClient& master, const std::string& job_id, Reporter& reporter) {
  pb::JobStatus last;
  last.set_id(job_id);
  absl::StatusOr<pb::JobStatus> ended = master.WatchJob(job_id, [&](const pb::JobStatus& job) {
    last = job;
    reporter.Progress(job);
  });
  reporter.EndProgress();
  return ended.ok() ? Outcome::Of(*std::move(ended)) : Outcome::Lost(last, ended.status());
}

ExitStatus Conclude(const Outcome& outcome, bool json) {
  if (IsFinal(outcome.job) && !outcome.job.id().empty()) std::cerr << Summary(outcome.job);
  if (!outcome.error.ok()) PrintError(outcome.error);
  if (json) std::cout << ToJson(outcome.job, 2) << "\n";
  return outcome.exit_status;
}

}  // namespace millrace
