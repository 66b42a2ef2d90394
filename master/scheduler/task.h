// The parts of a job's state. Only Job changes them.
#pragma once

#include <absl/container/btree_set.h>
#include <absl/container/inlined_vector.h>

#include <cstdint>
#include <string>
#include <vector>

#include "master/scheduler/effects.h"

namespace millrace {

struct TaskId {
  pb::Stage stage = pb::MAP;
  uint32_t index = 0;
};

// Such as "map 12".
std::string TaskName(TaskId task);

// 0 if the result has no such counter.
int64_t CounterOf(const pb::TaskResult& result, const char* name);

struct Attempt {
  uint64_t id = 0;
  TaskId task;
  uint32_t number = 0;
  uint32_t site = 0;
  uint32_t slot = 0;
  bool backup = false;
  pb::AttemptStatus::State state = pb::AttemptStatus::RUNNING;
  Millis started_at = 0;
  Millis ended_at = 0;
  uint32_t first_phase_ms = 0;
  // The job's, when it started.
  uint64_t locations_version = 0;
  // It succeeded, but a reducer could not read its output.
  bool unreadable = false;
  std::string error;
  std::string log_tail;

  // From heartbeats, and not journalled.
  pb::Progress progress;
  Millis advanced_at = 0;  // When its fraction last changed.

  bool running() const { return state == pb::AttemptStatus::RUNNING; }
  // Whether it speaks against the worker that ran it.
  bool faulty() const { return state == pb::AttemptStatus::FAILED || unreadable; }
  Millis Duration(Millis now) const { return (running() ? now : ended_at) - started_at; }
};

struct Task {
  absl::InlinedVector<Attempt*, 1> attempts;  // Oldest first.
  int running = 0;
  uint32_t failures = 0;
  // How often it was lost with a worker, or its output was unreadable.
  uint32_t losses = 0;
  // A map's split, or a done reducer's partition.
  uint64_t input_bytes = 0;

  // The attempt whose result counts. A map keeps it when the output is lost: reducers may have read
  // that output, and a redone one must be compared with it.
  Attempt* winner = nullptr;
  pb::TaskResult result;
  bool output_lost = false;
  // The job's locations version from which on reducers are sent to the winner.
  uint64_t located_since = 0;

  bool done() const { return winner != nullptr && !output_lost; }
  bool waiting() const { return running == 0 && !done(); }
};

struct Stage {
  std::vector<Task> tasks;
  absl::btree_set<uint32_t> waiting;
  uint32_t done = 0;
  // Sums over the done tasks.
  Millis done_ms = 0;
  uint64_t done_bytes = 0;

  uint32_t attempts = 0;
  uint32_t failed_attempts = 0;
  uint32_t lost_attempts = 0;
  uint32_t backup_attempts = 0;
  Millis started_at = 0;
  Millis last_success_at = 0;

  bool complete() const { return done == tasks.size(); }
  uint32_t running() const { return tasks.size() - waiting.size() - done; }
};

// A worker that has taken part in a job.
struct Site {
  std::string boot_id;
  std::string name;
  std::string shuffle_url;
  // The done maps whose output it holds for reducers.
  uint32_t outputs = 0;
};

}  // namespace millrace
