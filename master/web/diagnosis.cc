#include "master/web/diagnosis.h"

#include <absl/strings/ascii.h>
#include <absl/strings/str_join.h>
#include <absl/strings/str_split.h>
#include <fmt/core.h>

#include <algorithm>
#include <vector>

#include "common/counters.h"
#include "common/text.h"

namespace millrace {
namespace {

using Job = pb::JobStatus;
using Names = google::protobuf::RepeatedPtrField<std::string>;

// Something stands out if it is this many times the usual, and large enough to cost real time.
constexpr int kOutlier = 3;
constexpr uint64_t kNotableBytes = 8 << 20;
constexpr int64_t kNotableMs = 2000;

bool Unfinished(const Job& job) { return job.state() <= Job::RUNNING; }

// Null if the job has no such stage.
const pb::StageStatus* FindStage(const Job& job, pb::Stage stage) {
  const auto found = std::ranges::find(job.stages(), stage, &pb::StageStatus::stage);
  return found == job.stages().end() ? nullptr : &*found;
}

std::string Milliseconds(uint64_t ms) { return FormatTimeSpan(absl::Milliseconds(ms)); }

std::string TaskName(const pb::AttemptStatus& attempt) {
  if (attempt.stage() == pb::SAMPLE) return "The sampling task";
  return fmt::format("{} {}", attempt.stage() == pb::MAP ? "Map" : "Reducer", attempt.index());
}

// "worker a", "workers a, b", or "5 workers".
std::string Workers(const Names& names) {
  if (names.size() > 3) return FormatCount(names.size(), "worker");
  return fmt::format("worker{} {}", names.size() == 1 ? "" : "s",
                     PrintableLine(absl::StrJoin(names, ", ")));
}

// An error's first line, with its second in brackets and no full stop.
std::string Clause(const std::string& error) {
  std::vector<std::string> lines = absl::StrSplit(error, '\n', absl::SkipWhitespace());
  lines.resize(2);
  for (std::string& line : lines) {
    absl::StripAsciiWhitespace(&line);
    if (line.ends_with('.') || line.ends_with(':')) line.pop_back();
    line = PrintableLine(line, 400);
  }
  return lines[1].empty() ? lines[0] : fmt::format("{} ({})", lines[0], lines[1]);
}

std::string Ended(const Job& job) {
  if (job.state() == Job::KILLED) return "The job was killed, and published nothing.";
  if (job.state() != Job::FAILED) return "";
  return fmt::format("The job {}: {}.", job.failure().refused() ? "was refused" : "failed",
                     Clause(job.failure().message()));
}

std::string NoSlots(const Job& job) {
  const pb::Symptoms& symptoms = job.symptoms();
  if (!Unfinished(job) || symptoms.usable_slots() > 0) return "";
  if (symptoms.live_workers() == 0) {
    return "The job is waiting because no workers are connected; start one with mr-worker.";
  }
  if (!symptoms.set_aside_workers().empty()) {
    return fmt::format(
        "The job is waiting because repeated failures have set aside {}; mr-ctl workers says why.",
        Workers(symptoms.set_aside_workers()));
  }
  return fmt::format(
      "The job is waiting because every worker is draining or lacks the job '{}'; start one that "
      "has it.",
      PrintableLine(job.job()));
}

std::string Queued(const Job& job) {
  if (job.state() != Job::WAITING || job.symptoms().other_jobs() == 0) return "";
  return fmt::format("The job is waiting for a free slot, behind the running tasks of {}.",
                     FormatCount(job.symptoms().other_jobs(), "other job"));
}

std::string ReducersRestarted(const Job& job) {
  if (job.symptoms().reduce_restarts() == 0) return "";
  return fmt::format(
      "The reducers had to start again {} because a map that was redone gave different output; a "
      "Map with no randomness avoids that.",
      FormatCount(job.symptoms().reduce_restarts(), "time"));
}

std::string LostWorkers(const Job& job) {
  const Names& lost = job.symptoms().lost_workers();
  if (lost.empty()) return "";
  return fmt::format("The job lost {}, whose tasks {}.", Workers(lost),
                     Unfinished(job) ? "are being run again" : "were run again");
}

std::string FailedAttempt(const Job& job) {
  if (!job.symptoms().has_last_failed_attempt()) return "";
  const pb::AttemptStatus& attempt = job.symptoms().last_failed_attempt();
  return fmt::format("An attempt at {} failed on {}: {}.", absl::AsciiStrToLower(TaskName(attempt)),
                     PrintableLine(attempt.worker()), Clause(attempt.error()));
}

std::string UncutFile(const Job& job) {
  const pb::Piece& file = job.symptoms().largest_uncut_file();
  const uint64_t slots = std::max(job.symptoms().usable_slots(), 2U);
  const uint64_t fair_share = job.input_bytes() / slots;
  if (file.file_size() < std::max(kNotableBytes, fair_share * 3 / 2)) return "";
  return fmt::format(
      "{} ({}) cannot be split, so one task reads all of it while other slots stand idle; store it "
      "as plain text or as several smaller files.",
      PrintableLine(file.path()), FormatBytes(file.file_size()));
}

std::string Skewed(const Job& job) {
  const pb::Symptoms::Skew& skew = job.symptoms().skew();
  if (skew.bytes() < std::max(kNotableBytes, kOutlier * skew.median_bytes())) return "";
  const std::string sizes =
      fmt::format("Partition {} is skewed, with {} against a median of {}", skew.partition(),
                  FormatBytes(skew.bytes()), FormatBytes(skew.median_bytes()));
  const uint64_t percent = 100 * skew.hottest_key_records() / std::max<uint64_t>(skew.records(), 1);
  if (percent < 10) return sizes + "; no one key is to blame, so look at the partitioner.";
  return fmt::format("{}: the key \"{}\" has {}% of its records, so combine or split that key.",
                     sizes, PrintableLine(skew.hottest_key(), 80), percent);
}

std::string SlowWorker(const Job& job) {
  const pb::Symptoms::SlowWorker& worker = job.symptoms().slow_worker();
  const pb::StageStatus* const maps = FindStage(job, pb::MAP);
  if (worker.slowdown() < kOutlier || maps == nullptr || maps->task_ms().max() < kNotableMs) {
    return "";
  }
  return fmt::format(
      "Worker {} is straggling: its maps take {:.1f} times as long as the others', so check its "
      "load and disks, or drain it.",
      PrintableLine(worker.name()), worker.slowdown());
}

std::string SlowAttempt(const Job& job) {
  if (!Unfinished(job) || !job.symptoms().has_oldest_attempt()) return "";
  const pb::AttemptStatus& attempt = job.symptoms().oldest_attempt();
  const pb::StageStatus* const stage = FindStage(job, attempt.stage());
  if (stage == nullptr || stage->done() == 0) return "";
  const auto usual_ms = static_cast<int64_t>(stage->task_ms().median());
  const int64_t age_ms = job.now_ms() - attempt.started_at_ms();
  if (age_ms < std::max(kNotableMs, kOutlier * usual_ms)) return "";
  return fmt::format("{} is straggling: it has run for {} on {}, where the median task took {}.",
                     TaskName(attempt), Milliseconds(age_ms), PrintableLine(attempt.worker()),
                     Milliseconds(usual_ms));
}

std::string Spilling(const Job& job) {
  const auto spilled = static_cast<uint64_t>(Counter(job, counters::kSpilledBytes));
  const auto shuffled = static_cast<uint64_t>(Counter(job, counters::kMapOutputBytes));
  if (spilled < std::max(kNotableBytes, shuffled / 2)) return "";
  return fmt::format(
      "Tasks spilled {} to disk because their {} of memory was full; raise --memory, or make the "
      "tasks smaller with --split-size and --reducers.",
      FormatBytes(spilled), FormatBytes(job.spec().settings().memory()));
}

std::string TinyMaps(const Job& job) {
  constexpr uint64_t kManyMaps = 2000;
  constexpr uint64_t kTinyMs = 10;
  const pb::StageStatus* const maps = FindStage(job, pb::MAP);
  if (maps == nullptr || maps->done() < kManyMaps || maps->task_ms().p95() > kTinyMs) {
    return "";
  }
  return fmt::format(
      "The job has {} of about {} each, which cost more to start than to run; raise --split-size, "
      "or join small files.",
      FormatCount(maps->tasks(), "map"), FormatBytes(job.input_bytes() / maps->tasks()));
}

}  // namespace

int64_t Counter(const pb::JobStatus& job, const char* name) {
  const auto found = job.counters().find(name);
  return found == job.counters().end() ? 0 : found->second;
}

std::string Diagnose(const pb::JobStatus& job) {
  // What stops a job comes before what slows it, and a cause before its symptoms.
  for (const auto rule : {Ended, NoSlots, Queued, ReducersRestarted, LostWorkers, FailedAttempt,
                          UncutFile, Skewed, SlowWorker, SlowAttempt, Spilling, TinyMaps}) {
    if (std::string sentence = rule(job); !sentence.empty()) return sentence;
  }
  return "";
}

}  // namespace millrace
