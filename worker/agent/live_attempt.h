// An attempt that this worker has been assigned.
#pragma once

#include <absl/synchronization/mutex.h>
#include <absl/time/time.h>
#include <glog/logging.h>
#include <poll.h>
#include <sys/eventfd.h>

#include "common/file.h"
#include "proto/task.pb.h"

namespace millrace {

// What the slot that runs it shares with the rest of the worker. Safe to call from any thread.
class LiveAttempt {
 public:
  // A `timeout` of zero never expires.
  explicit LiveAttempt(absl::Duration timeout)
      : timeout_(timeout == absl::ZeroDuration() ? absl::InfiniteDuration() : timeout) {
    PCHECK(kill_event_.fd() >= 0);
  }

  // How long it may go without progress.
  absl::Duration timeout() const { return timeout_; }

  void Kill() { eventfd_write(kill_event_.fd(), 1); }
  // Readable once Kill has been called.
  int kill_fd() const { return kill_event_.fd(); }
  // Returns an error if Kill has been called, or as soon as it is within `patience`.
  absl::Status CheckAlive(absl::Duration patience = absl::ZeroDuration()) const {
    pollfd killed = {kill_fd(), POLLIN, 0};
    if (poll(&killed, 1, absl::ToInt64Milliseconds(patience)) <= 0) return absl::OkStatus();
    return absl::CancelledError("the attempt was killed");
  }

  pb::Progress progress() const {
    const absl::MutexLock lock(&mutex_);
    return progress_;
  }
  void set_progress(const pb::Progress& progress) {
    const absl::MutexLock lock(&mutex_);
    progress_ = progress;
  }

 private:
  const absl::Duration timeout_;
  const File kill_event_{eventfd(0, EFD_CLOEXEC), "an event"};
  mutable absl::Mutex mutex_;
  pb::Progress progress_ ABSL_GUARDED_BY(mutex_);
};

}  // namespace millrace
