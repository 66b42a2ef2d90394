// The threads that run a worker's attempts.
#pragma once

#include <absl/synchronization/mutex.h>

#include <deque>
#include <functional>
#include <memory>
#include <optional>
#include <thread>
#include <vector>

#include "proto/worker.pb.h"
#include "worker/agent/blob_cache.h"
#include "worker/agent/master_link.h"
#include "worker/agent/runner.h"

namespace millrace {

// An attempt that is ready to run, but for its shipped files and its scratch folder.
struct Assignment {
  pb::Task task;
  std::shared_ptr<const pb::JobSpec> spec;
  std::shared_ptr<LiveAttempt> attempt;
};

// An error becomes a failure that another attempt may not meet.
pb::AttemptEnded EndOf(uint64_t attempt_id, absl::StatusOr<pb::TaskResult> result);

// Safe to call from any thread. The destructor waits for the attempts that are running.
class Slots {
 public:
  // Called on a slot's thread, once for each assignment.
  using Report = std::function<void(pb::AttemptEnded ended)>;

  // One slot for each runner. The cache and the link must outlive them.
  Slots(std::vector<std::unique_ptr<Runner>> runners, BlobCache& blobs, MasterLink& link,
        Report report);
  ~Slots();

  // Runs it on the next slot that is free.
  void Add(Assignment assignment);

 private:
  void Serve(std::unique_ptr<Runner> runner);
  std::optional<Assignment> Take();
  absl::StatusOr<pb::TaskResult> Run(Assignment assignment, Runner& runner);
  absl::StatusOr<BlobCache::Hold> Fetch(const std::string& digest, const LiveAttempt& attempt);

  BlobCache& blobs_;
  MasterLink& link_;
  const Report report_;
  absl::Mutex mutex_;
  std::deque<Assignment> waiting_ ABSL_GUARDED_BY(mutex_);
  bool closing_ ABSL_GUARDED_BY(mutex_) = false;
  std::vector<std::jthread> threads_;
};

}  // namespace millrace
