// The messages that wait to be written to one worker, so that a stalled one holds up no other.
#pragma once

#include <absl/synchronization/mutex.h>

#include <deque>
#include <memory>

#include "proto/worker.pb.h"

namespace millrace {

// Safe to call from any thread.
class Outbox {
 public:
  void Put(std::shared_ptr<const pb::MasterMessage> message) {
    const absl::MutexLock lock(&mutex_);
    messages_.push_back(std::move(message));
  }

  // Waits for the next message. Returns null once it is closed.
  std::shared_ptr<const pb::MasterMessage> Take() {
    const absl::MutexLock lock(&mutex_, absl::Condition(this, &Outbox::Ready));
    if (closed_) return nullptr;
    auto message = std::move(messages_.front());
    messages_.pop_front();
    return message;
  }

  void Close() {
    const absl::MutexLock lock(&mutex_);
    closed_ = true;
  }

 private:
  bool Ready() const ABSL_SHARED_LOCKS_REQUIRED(mutex_) { return closed_ || !messages_.empty(); }

  absl::Mutex mutex_;
  std::deque<std::shared_ptr<const pb::MasterMessage>> messages_ ABSL_GUARDED_BY(mutex_);
  bool closed_ ABSL_GUARDED_BY(mutex_) = false;
};

}  // namespace millrace
