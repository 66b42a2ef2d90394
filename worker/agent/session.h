// A worker's conversation with the master, kept up across broken streams.
#pragma once

#include <absl/synchronization/mutex.h>
#include <absl/time/clock.h>

#include <deque>
#include <optional>

#include "worker/agent/master_link.h"
#include "worker/agent/slots.h"
#include "worker/agent/workload.h"

namespace millrace {

// Safe to call from any thread.
class Session {
 public:
  // The references must outlive it.
  Session(pb::WorkerInfo info, MasterLink& link, Workload& workload, const WorkFolders& folders)
      : info_(std::move(info)), link_(link), workload_(workload), folders_(folders) {}

  // As Agent's. Assignments go to `slots`.
  absl::Status Run(Slots& slots);
  void Drain();
  void Stop();

  // Tells the master, now or on the next stream.
  void Report(pb::AttemptEnded ended);

 private:
  // On one stream.
  struct Said {
    absl::Time heartbeat_at = absl::Now();
    bool leaving = false;
  };

  // Waits a moment, and says whether to try again for a master that has been `away` so long.
  bool ShouldRetry(absl::Duration away);
  // Holds one stream, and returns why it broke.
  absl::Status Converse(Slots& slots);
  void Obey(pb::Command& command, Slots& slots);
  void Speak(MasterLink::Stream& stream);
  // Waits until there is something to say, or returns nothing once the stream has broken.
  std::optional<pb::WorkerMessage> NextMessage(Said& said);

  const pb::WorkerInfo info_;
  MasterLink& link_;
  Workload& workload_;
  const WorkFolders& folders_;

  absl::Mutex mutex_;
  MasterLink::Stream* stream_ ABSL_GUARDED_BY(mutex_) = nullptr;  // Null once it has broken.
  std::deque<pb::AttemptEnded> unsent_ ABSL_GUARDED_BY(mutex_);
  // Infinite until the stream's Welcome.
  absl::Duration heartbeat_interval_ ABSL_GUARDED_BY(mutex_);
  bool leaving_ ABSL_GUARDED_BY(mutex_) = false;
  bool stopped_ ABSL_GUARDED_BY(mutex_) = false;
};

}  // namespace millrace
