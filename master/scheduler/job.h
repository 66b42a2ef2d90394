// What is known about one job. It decides nothing, and changes only by Apply, so replaying the
// journal rebuilds it exactly: after a restart, and to show a finished job's history.
#pragma once

#include <absl/container/btree_map.h>
#include <absl/container/flat_hash_map.h>

#include <array>
#include <deque>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "master/scheduler/task.h"

namespace millrace {

class Job {
 public:
  struct Death {
    uint32_t site;
    Millis at;
  };

  Job(std::string id, const pb::Changes& history);
  Job(const Job&) = delete;
  Job& operator=(const Job&) = delete;

  void Apply(const pb::Change& change);
  // Does nothing unless the attempt is running.
  void NoteProgress(uint64_t attempt_id, const pb::Progress& progress, Millis now);

  const std::string& id() const { return id_; }
  const pb::Change::Submitted& submitted() const { return submitted_; }
  bool planned() const { return plan_.has_spec(); }
  const pb::Change::Planned& plan() const { return plan_; }
  // Has its defaults once the job is planned.
  const pb::JobSpec& spec() const { return planned() ? plan_.spec() : submitted_.spec(); }

  // A stage that the job does not have has no tasks, and so is complete.
  const Stage& stage(pb::Stage stage) const { return stages_[stage]; }
  const Task& task(TaskId id) const { return stages_[id.stage].tasks[id.index]; }
  bool has_reducers() const { return !stages_[pb::REDUCE].tasks.empty(); }
  // The stage whose waiting tasks can start now, if any. A lost map is redone only once a reducer
  // waits for it.
  std::optional<pb::Stage> StageToRun() const;

  // In the order of their starts.
  const std::deque<Attempt>& attempts() const { return attempts_; }
  const absl::btree_map<uint64_t, Attempt*>& running() const { return running_; }
  const Attempt* FindAttempt(uint64_t id) const;
  // The time that ended attempts have taken.
  Millis slot_time() const { return slot_time_; }

  const std::vector<Site>& sites() const { return sites_; }
  std::optional<uint32_t> FindSite(const std::string& boot_id) const;
  const std::vector<Death>& deaths() const { return deaths_; }
  // Grows whenever a map's output moves.
  uint64_t locations_version() const { return locations_version_; }
  uint32_t reduce_restarts() const { return reduce_restarts_; }

  // Over the winners of the map and reduce tasks.
  const std::map<std::string, int64_t>& counters() const { return counters_; }
  uint64_t bad_records() const { return bad_records_; }
  const std::optional<pb::Receipt>& bad_records_receipt() const { return bad_records_receipt_; }
  const std::vector<std::string>& notes() const { return notes_; }
  size_t log_bytes() const { return log_bytes_; }
  uint32_t dropped_logs() const { return dropped_logs_; }

  const std::optional<pb::Change::Concluded>& conclusion() const { return conclusion_; }
  bool finished() const { return finished_at_ != 0; }
  Millis submitted_at() const { return submitted_at_; }
  Millis finished_at() const { return finished_at_; }

 private:
  void Plan(const pb::Change::Planned& plan);
  void Start(const pb::Change::Started& started, Millis at);
  void End(const pb::Change::Ended& ended, Millis at);
  void LoseOutputs(const pb::Change::Maps& maps);
  void RestartReducers();
  void Conclude(const pb::Change::Concluded& conclusion);

  // Makes a change to a task, and keeps all that is summed over tasks in step with it.
  void Update(TaskId id, const auto& change);
  void Tally(TaskId id, int sign);
  void SetWinner(TaskId id, Attempt* winner, const pb::TaskResult& result);
  void AddNotes(const google::protobuf::RepeatedPtrField<std::string>& notes);

  std::string id_;
  pb::Change::Submitted submitted_;
  pb::Change::Planned plan_;
  std::array<Stage, pb::Stage_ARRAYSIZE> stages_;

  std::deque<Attempt> attempts_;
  absl::flat_hash_map<uint64_t, Attempt*> attempts_by_id_;
  absl::btree_map<uint64_t, Attempt*> running_;
  Millis slot_time_ = 0;

  std::vector<Site> sites_;
  absl::flat_hash_map<std::string, uint32_t> sites_by_boot_id_;
  std::vector<Death> deaths_;
  uint64_t locations_version_ = 0;
  uint32_t reduce_restarts_ = 0;

  std::map<std::string, int64_t> counters_;
  uint64_t bad_records_ = 0;
  std::optional<pb::Receipt> bad_records_receipt_;
  std::vector<std::string> notes_;
  size_t log_bytes_ = 0;
  uint32_t dropped_logs_ = 0;

  std::optional<pb::Change::Concluded> conclusion_;
  Millis submitted_at_ = 0;
  Millis finished_at_ = 0;
};

}  // namespace millrace
