// What Ctrl-C, SIGTERM and a dropped terminal do to a run.
#pragma once

#include <absl/synchronization/mutex.h>

#include <functional>
#include <thread>

#include "client/reporter.h"
#include "common/program.h"

namespace millrace {

// The first signal asks the run to kill its job and clean up; a second ends the process at once. A
// job that is not `embedded` is left running when the terminal goes. Construct it before any thread
// starts.
class Interruption {
 public:
  Interruption(bool embedded, Reporter& reporter);
  ~Interruption();

  bool requested() const;

  // Runs `work`, and meanwhile calls `kill` on another thread if a signal comes or has come.
  void During(const std::function<void()>& work, const std::function<void()>& kill);

 private:
  void Watch();

  const bool embedded_;
  Reporter& reporter_;
  const StopSignals signals_;
  mutable absl::Mutex mutex_;
  bool requested_ ABSL_GUARDED_BY(mutex_) = false;
  std::jthread watcher_;
};

}  // namespace millrace
