// How far an attempt has come. Its own thread writes, and any thread reads.
#pragma once

#include <absl/synchronization/mutex.h>

#include <atomic>
#include <string>
#include <string_view>

#include "proto/task.pb.h"

namespace millrace {

class Meter {
 public:
  // Records that something got done.
  void Step() { steps_.fetch_add(uint64_t{1} << 32, std::memory_order_relaxed); }

  void Set(pb::Phase phase, double fraction) {
    phase_.store(phase, std::memory_order_relaxed);
    fraction_.store(fraction, std::memory_order_relaxed);
    Step();
  }

  void SetStatus(std::string_view text) {
    const absl::MutexLock lock(&mutex_);
    status_ = text;
    Step();
  }

  // The plugin keeps the current record's number here; see abi::Host::position.
  size_t* position_cell() { return &position_; }
  size_t position() const { return __atomic_load_n(&position_, __ATOMIC_RELAXED); }
  void ResetPosition() { __atomic_store_n(&position_, 0, __ATOMIC_RELAXED); }

  pb::Progress Read() const {
    pb::Progress progress;
    progress.set_phase(phase_.load(std::memory_order_relaxed));
    progress.set_fraction(fraction_.load(std::memory_order_relaxed));
    progress.set_steps(steps_.load(std::memory_order_relaxed) + position());
    const absl::MutexLock lock(&mutex_);
    progress.set_status(status_);
    return progress;
  }

 private:
  std::atomic<pb::Phase> phase_ = pb::MAPPING;
  std::atomic<float> fraction_ = 0;
  std::atomic<uint64_t> steps_ = 0;
  size_t position_ = 0;
  mutable absl::Mutex mutex_;
  std::string status_ ABSL_GUARDED_BY(mutex_);
};

}  // namespace millrace
