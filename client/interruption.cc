#include "client/interruption.h"

#include <unistd.h>

#include <csignal>

#include "client/outcome.h"

namespace millrace {

Interruption::Interruption(bool embedded, Reporter& reporter)
    : embedded_(embedded), reporter_(reporter), watcher_([this] { Watch(); }) {}

Interruption::~Interruption() { signals_.Cancel(); }

bool Interruption::requested() const {
  const absl::MutexLock lock(&mutex_);
  return requested_;
}

void Interruption::During(const std::function<void()>& work, const std::function<void()>& kill) {
  bool done = false;
  const std::jthread killer([&] {
    const auto decided = [&] { return done || requested_; };
    mutex_.LockWhen(absl::Condition(&decided));
    const bool wanted = !done;
    mutex_.Unlock();
    if (wanted) kill();
  });
  work();
  const absl::MutexLock lock(&mutex_);
  done = true;
}

void Interruption::Watch() {
  const int first = signals_.Wait();
  if (first == 0) return;
  if (first == SIGHUP && !embedded_) _exit(kLostMaster);
  {
    const absl::MutexLock lock(&mutex_);
    requested_ = true;
  }
  reporter_.Notice("\nKilling the job; press Ctrl-C again to leave at once.");
  // A closing terminal, and timeout(1), each send their signal twice.
  int next = 0;
  while ((next = signals_.Wait()) != SIGINT) {
    if (next == 0) return;
  }
  // The embedded cluster's tasks die with this process, and the next run removes its files.
  if (!embedded_) reporter_.Notice("\nThe job may still run; `mr-ctl jobs` will tell.");
  _exit(embedded_ ? kFailed : kLostMaster);
}

}  // namespace millrace
