// Knows what every attempt really did, stands in for storage, and holds the master to its promises.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "common/status.h"
#include "master/scheduler/job.h"
#include "tests/simulation/world.h"

namespace millrace::simulation {

// What a simulated job is like.
struct Script {
  int maps = 1;
  int reducers = 1;
  bool sampled = false;
  bool random_output = false;  // A redone map gives other output.
  bool bad_records = false;    // Map 0 skips one.
  bool poisoned = false;       // Map 0 always crashes.
  bool commit_fails = false;
  bool killed = false;  // A user has asked for that.
  bool acknowledged = false;
};

// What a successful attempt read and made.
struct Deed {
  TaskId task;
  uint64_t digest = 0;
  std::string splitter;           // The one that a map partitioned by.
  std::vector<uint64_t> sources;  // The map attempts whose outputs a reducer read.
};

class Referee {
 public:
  explicit Referee(World& world) : world_(world) {}

  std::map<std::string, Script> scripts;  // By job id.

  // Returns the result that the attempt reports.
  pb::TaskResult Succeed(const std::string& job_id, uint64_t attempt_id, Deed deed);
  // Whether the task may crash once more and still have attempts to spare.
  bool MayCrash(const std::string& job_id, TaskId task);

  // Does a chore's work on storage.
  absl::StatusOr<pb::Change> Do(const Chore& chore);
  // Notes the rare paths that these changes show.
  void Observe(const Job& job, const pb::Changes& changes);
  void CheckFinished(const Job& job);
  // Call once the cluster is at rest.
  void CheckNothingStaged() const;

 private:
  struct Output {
    bool staged = false;
    bool aborted = false;
    std::optional<std::map<std::string, uint64_t>> published;  // The attempt behind each file.
  };

  pb::Change Plan(const std::string& job_id);
  absl::Status Commit(const Chore& chore);
  void CheckPublished(const Job& job);
  void ObserveEnd(const Job& job, const pb::Change::Ended& ended);

  World& world_;
  std::map<uint64_t, Deed> deeds_;
  std::map<std::string, int> crashes_;
  std::map<std::string, Output> outputs_;
};

}  // namespace millrace::simulation
