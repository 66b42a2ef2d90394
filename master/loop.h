// Gives the scheduler a clock, a journal and hands.
//
// Any thread may give it an event, under one lock. The loop's own thread then takes the effects of
// all the events so far, journals them in one transaction, and only then acts on them.
#pragma once

#include <absl/container/flat_hash_map.h>
#include <absl/functional/function_ref.h>
#include <absl/synchronization/mutex.h>

#include <chrono>
#include <functional>
#include <future>
#include <list>
#include <memory>
#include <thread>

#include "master/journal/journal.h"
#include "master/outbox.h"
#include "master/scheduler/scheduler.h"

namespace millrace {

// Safe to call from any thread. If the journal cannot be written, the process exits.
class Loop {
 public:
  // Takes up the journal's unfinished jobs. The journal must outlive the loop.
  static absl::StatusOr<std::unique_ptr<Loop>> Start(Journal& journal, Millis worker_timeout);
  ~Loop();

  // Unix time that never goes backwards.
  Millis Now() const;

  // Returns `use(scheduler, now)`, which must not block.
  auto With(const auto& use) {
    const absl::MutexLock lock(&mutex_);
    return use(scheduler_, Now());
  }
  // Waits until `holds`, `timeout` or Stop, and returns whether it holds.
  bool Await(absl::FunctionRef<bool(const Scheduler&)> holds, absl::Duration timeout);
  // Returns once all events so far would survive a loss of power.
  absl::Status Sync();

  // The scheduler's messages for the new stream go to `outbox`, and `hang_up` is how it ends the
  // stream. Neither is used after Disconnect.
  StreamId Connect(Outbox& outbox, std::function<void()> hang_up);
  void Disconnect(StreamId stream);

  // From now on no event has any effect, so the workers' streams can be closed without their work
  // being written off. Waits for the chores in progress.
  void Stop();
  bool stopped() const;

 private:
  struct Stream {
    Outbox* outbox;
    std::function<void()> hang_up;
  };

  Loop(Journal& journal, Millis worker_timeout);

  void Turn();
  // Waits for effects, ticking meanwhile. Returns false once stopped.
  bool TakeEffects(Effects& effects, std::vector<Journal::Summary>& finished);
  void Perform(Effects effects);
  void RunChore(const Chore& chore);

  Journal& journal_;
  const Millis started_at_;
  const std::chrono::steady_clock::time_point started_;

  mutable absl::Mutex mutex_;
  Scheduler scheduler_ ABSL_GUARDED_BY(mutex_);
  absl::flat_hash_map<StreamId, Stream> streams_ ABSL_GUARDED_BY(mutex_);
  StreamId last_stream_ ABSL_GUARDED_BY(mutex_) = 0;
  // Batches of effects.
  uint64_t taken_ ABSL_GUARDED_BY(mutex_) = 0;
  uint64_t journalled_ ABSL_GUARDED_BY(mutex_) = 0;
  bool stopped_ ABSL_GUARDED_BY(mutex_) = false;

  // These two belong to `thread_`.
  Millis next_tick_at_ = 0;
  std::list<std::future<void>> chores_;
  std::thread thread_;
};

}  // namespace millrace
