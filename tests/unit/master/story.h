// Lets a test tell the scheduler's story in a few words.
//
// A task is named like "j m3": its job, then s, m or r for its stage, and its index. An attempt is
// named by its task and its worker, like "j m3 on a".
#pragma once

#include <gmock/gmock.h>

#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "master/scheduler/scheduler.h"

namespace millrace {

class Story : public testing::Test {
 protected:
  using Names = std::vector<std::string>;

  Story() { scheduler_.emplace(1, 8000, now_); }

  // A worker's name is also its host and its boot id. It registers with all it runs and holds.
  void Join(const std::string& worker, int slots = 1);
  void Die(const std::string& worker);
  // Its heartbeats stop, or start again.
  void Freeze(const std::string& worker) { workers_.at(worker).frozen = true; }
  void Say(const std::string& worker, const pb::WorkerMessage& message);

  static pb::Change::Planned PlanOf(int maps, int reducers);
  void Submit(const std::string& job, const pb::Change::Planned& plan);
  void Submit(const std::string& job, int maps, int reducers) {
    Submit(job, PlanOf(maps, reducers));
  }

  void End(const std::string& attempt, const pb::TaskResult& result = {},
           const std::string& log = "");
  void Crash(const std::string& attempt, pb::Failure::Kind kind = pb::Failure::RETRY);
  void MissMap(const std::string& attempt, uint32_t map);
  // Ends every attempt with success until none is left.
  void EndAll();
  void ReportProgress(const std::string& attempt, float fraction);
  // Time passes, with heartbeats and ticks.
  void Pass(Millis duration);
  // The workers must Join again.
  void RestartMaster();
  // Acts on the scheduler's effects. Every move above ends with it.
  void Perform();

  // The attempts that workers run and have not been told to kill, in alphabetical order.
  Names Running() const;
  pb::JobStatus Status(const std::string& job) const;
  pb::WorkerStatus WorkerStatus(const std::string& worker) const;
  // The commands of one kind that a worker has had.
  std::vector<pb::Command> Told(const std::string& worker, pb::Command::KindCase kind) const;

  Millis now_ = 1000;
  std::optional<Scheduler> scheduler_;
  std::vector<Chore> chores_;
  absl::Status commit_outcome_;

 private:
  struct FakeWorker {
    StreamId stream = 0;
    bool frozen = false;
    std::map<std::string, uint64_t> running;
    std::set<uint64_t> killed;
    std::map<std::string, std::vector<uint64_t>> outputs;
    std::vector<pb::Command> commands;
  };

  void Deliver(StreamId stream, const pb::Command& command);
  static std::string WorkerOf(const std::string& attempt);

  std::map<std::string, FakeWorker> workers_;
  std::map<std::string, pb::Change::Planned> plans_;
  std::map<std::string, pb::Changes> journal_;
  StreamId last_stream_ = 0;
  uint32_t incarnation_ = 1;
};

}  // namespace millrace
