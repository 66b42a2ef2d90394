// How a run ended.
#pragma once

#include <cstdint>
#include <string>

#include "client/master_client.h"
#include "client/reporter.h"
#include "common/status.h"
#include "proto/status.pb.h"

namespace millrace {

enum ExitStatus : uint8_t {
  kSucceeded = 0,
  kFailed = 1,      // Or killed.
  kRefused = 2,     // Before any task ran.
  kLostMaster = 3,  // The job may still run.
};

struct Outcome {
  // The job has reached a final state.
  static Outcome Of(pb::JobStatus job);
  // There is no job.
  static Outcome Refused(absl::Status why);
  // `job` is the last that was heard, if only its id.
  static Outcome Lost(pb::JobStatus job, const absl::Status& why);

  ExitStatus exit_status = kSucceeded;
  pb::JobStatus job;
  absl::Status error;  // The client's own, which `job` may not show.
};

// Shows a job's progress until it ends, or until the master has stayed away too long.
Outcome FollowJob(const MasterClient& master, const std::string& job_id, Reporter& reporter);

// Prints the summary or the error on standard error and, with `json`, the job on standard output.
ExitStatus Conclude(const Outcome& outcome, bool json);

}  // namespace millrace
