// One mr-task process, as its worker sees it.
#pragma once

#include <absl/time/time.h>

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "common/subprocess.h"
#include "proto/child.pb.h"
#include "worker/task/wire.h"

namespace millrace {

// The destructor kills the process and all that it started. For one thread at a time.
class Child {
 public:
  // Does not wait for the process to be ready. Of our environment it gets only harmless variables,
  // such as PATH, and those named in `passed_variables`.
  static absl::StatusOr<std::unique_ptr<Child>> Start(
      const std::vector<std::string>& passed_variables);

  pid_t pid() const { return process_.pid(); }
  bool ended() const { return process_.ended(); }

  absl::Status Send(const pb::ChildRequest& request) { return wire_.Send(request); }

  // Waits for a report, collecting the log meanwhile. It may return nothing early, and does so
  // after `patience` or once `wake_fd` is readable. An error says how the process ended.
  absl::StatusOr<std::optional<pb::ChildReport>> Listen(absl::Duration patience, int wake_fd);

  // Ends the process. Returns the record that the job was on, if it says within a second.
  std::string GiveUp();

  // The end of what it has printed since the last call.
  std::string TakeLog();

 private:
  Child(Subprocess process, Wire wire, File log_pipe, File last_record_pipe);

  void CollectLog();
  bool AwaitEnd(absl::Duration patience) const;
  absl::Status ExplainEnd();

  Subprocess process_;
  Wire wire_;
  File log_pipe_;
  File last_record_pipe_;
  std::string log_;
};

}  // namespace millrace
