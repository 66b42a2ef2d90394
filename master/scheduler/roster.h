// The workers: which are alive, which have room, and which are not to be trusted with a task.
#pragma once

#include <absl/container/btree_map.h>
#include <absl/container/flat_hash_map.h>

#include <deque>
#include <map>
#include <string>
#include <vector>

#include "master/scheduler/effects.h"

namespace millrace {

struct Worker {
  // An attempt holds its slot until the worker reports its end, even if no job wants it any more.
  struct Occupant {
    std::string job_id;
    uint32_t slot = 0;
  };

  pb::WorkerInfo info;
  // 0 for a worker that is known only from the journal, and is expected back.
  StreamId stream = 0;
  pb::Disk disk;
  Millis joined_at = 0;
  Millis heard_at = 0;
  absl::btree_map<uint64_t, Occupant> occupants;  // By attempt id.
  // The last OpenJob and LocateMaps that this stream carried, by job id.
  struct Told {
    bool job = false;
    bool splitters = false;
    uint64_t locations_version = 0;
  };
  absl::flat_hash_map<std::string, Told> told;

  bool draining = false;
  Millis set_aside_until = 0;
  std::string set_aside_reason;
  // Tasks that failed here, since its last success, and then succeeded elsewhere.
  int strikes = 0;
  int unreadable_reports = 0;
  // A backup has beaten it, and it has not won since.
  bool slow = false;
  Millis succeeded_at = 0;
  uint64_t succeeded_attempts = 0;
  uint64_t failed_attempts = 0;

  bool active() const { return stream != 0 && !draining && set_aside_until == 0; }
  bool has_room() const { return active() && occupants.size() < info.slots(); }
  const pb::JobInfo* FindInstalled(const std::string& job) const;
  bool CanRun(const pb::JobSpec& spec) const;
  uint32_t FreeSlot() const;
  pb::WorkerStatus Status() const;
};

// Workers stay at their addresses until Remove.
class Roster {
 public:
  // Adds the worker that the journal names, unless it is known.
  Worker& Expect(const std::string& boot_id, Millis now);
  // Adds the worker, or moves a known one to this stream.
  Worker& Attach(StreamId stream, const pb::Register& registration, Millis now);
  void Remove(Worker& worker, pb::WorkerStatus::State state, const std::string& reason);

  Worker* Find(const std::string& boot_id);
  Worker* FindByStream(StreamId stream);
  // Those for which `test` holds, by boot id.
  std::vector<Worker*> Select(const auto& test) {
    std::vector<Worker*> chosen;
    for (auto& [boot_id, worker] : workers_) {
      if (test(worker)) chosen.push_back(&worker);
    }
    return chosen;
  }
  const std::map<std::string, Worker>& all() const { return workers_; }
  const std::deque<pb::WorkerStatus>& departed() const { return departed_; }
  size_t connected() const { return by_stream_.size(); }
  // What the connected workers have installed, by name.
  std::map<std::string, const pb::JobInfo*> Installed() const;
  int SlotsFor(const pb::JobSpec& spec) const;
  // The least memory that a slot has on any worker that says, or UINT64_MAX.
  uint64_t SlotMemory() const;

  void Occupy(Worker& worker, uint64_t attempt_id, const Worker::Occupant& occupant);
  void Vacate(Worker& worker, uint64_t attempt_id);
  bool has_room() const { return !with_room_.empty(); }
  // Those with a free slot, the most deserving first.
  std::vector<Worker*> WithRoom() const;

  void Drain(Worker& worker);
  std::vector<Worker*> Draining() const;
  // Gives it no tasks for a while. Returns false, and does nothing, if no other could take them.
  bool SetAside(Worker& worker, std::string reason, Millis now);
  // Takes back those whose time is up, or all if no other worker is active.
  void Reinstate(Millis now);

 private:
  // Call after any change to whether the worker has room.
  void Refresh(Worker& worker);
  int CountActive() const;

  std::map<std::string, Worker> workers_;
  absl::flat_hash_map<StreamId, Worker*> by_stream_;
  absl::btree_map<StreamId, Worker*> with_room_;
  std::map<std::string, Worker*> draining_;
  std::deque<pb::WorkerStatus> departed_;  // Newest first.
};

}  // namespace millrace
