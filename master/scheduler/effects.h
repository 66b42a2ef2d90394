// What the scheduler wants done in the world.
#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "proto/journal.pb.h"
#include "proto/worker.pb.h"

namespace millrace {

// A Unix time or a duration, in milliseconds.
using Millis = int64_t;

// Names one connection of one worker. Never 0, and never used twice.
using StreamId = uint64_t;

// Work on storage, which takes too long for the scheduler's thread. A job has one at a time, and
// each is answered with Scheduler::EndChore.
struct Chore {
  enum class Kind : uint8_t {
    kPlan,            // Answers with Change.planned.
    kResume,          // Locks the output again, after a restart.
    kListBadRecords,  // Answers with Change.bad_records.
    kCommit,
    kAbort,
  };

  Kind kind = Kind::kPlan;
  std::string job_id;
  pb::JobSpec spec;
  pb::JobInfo info;                      // For kPlan.
  int slots = 0;                         // For kPlan.
  uint64_t slot_memory = 0;              // For kPlan.
  pb::Staging staging;                   // For all others.
  uint64_t attempt_id = 0;               // For kListBadRecords, to stage the list under.
  std::vector<std::string> bad_records;  // For kListBadRecords.
  std::vector<pb::Receipt> receipts;     // For kCommit.
};

// The changes must be journalled, all or none, before anything else here is done. They need be
// synced only before a commit or an abort.
struct Effects {
  struct Message {
    StreamId stream;
    // Shared, because thousands of workers may be sent the same long list of map locations.
    std::shared_ptr<const pb::MasterMessage> content;
  };

  std::map<std::string, pb::Changes> changes;  // By job id.
  std::vector<Message> messages;
  std::vector<StreamId> hang_ups;
  std::vector<Chore> chores;
  std::vector<std::string> finished_jobs;  // Each is answered with Scheduler::Release.
  std::vector<std::string> news;           // For the master's log.

  bool empty() const {
    return changes.empty() && messages.empty() && hang_ups.empty() && chores.empty() &&
           finished_jobs.empty() && news.empty();
  }

  // Returns a blank command for the caller to fill in.
  pb::Command& Command(StreamId stream) {
    auto message = std::make_shared<pb::MasterMessage>();
    messages.push_back({stream, message});
    return *message->add_commands();
  }
};

}  // namespace millrace
