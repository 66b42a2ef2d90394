// Where one slot's job code runs: in a child process, or under --debug in this one.
#pragma once

#include <string>

#include "common/status.h"
#include "proto/task.pb.h"
#include "worker/agent/live_attempt.h"

namespace millrace {

// For one thread at a time.
class Runner {
 public:
  virtual ~Runner() = default;

  // Does ahead of need whatever would delay the next call.
  virtual void Prepare() {}

  virtual absl::StatusOr<pb::JobInfo> Describe(const std::string& plugin) = 0;

  // An error says why there is no result: a crash, a timeout or a kill.
  virtual absl::StatusOr<pb::TaskResult> Run(pb::Task task, LiveAttempt& attempt) = 0;

  // The end of what job code has printed since the last call.
  virtual std::string TakeLog() { return ""; }
};

}  // namespace millrace
