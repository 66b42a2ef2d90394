#include "master/scheduler/placement.h"

#include <algorithm>

namespace millrace {
namespace {

// A worker that has failed this many of the first waiting tasks gets no further ones, so one that
// fails everything at once cannot eat its way through a job.
constexpr int kLookAhead = 32;

bool BetterElsewhere(Run& run, const Task& task, const Worker& worker) {
  const int faults = FaultsOn(run.job(), task, worker);
  return faults > 0 && std::ranges::any_of(run.cluster().roster.all(), [&](const auto& entry) {
           const Worker& other = entry.second;
           return other.CanRun(run.job().spec()) && FaultsOn(run.job(), task, other) < faults;
         });
}

std::optional<TaskId> PickTask(Run& run, const Worker& worker) {
  const Job& job = run.job();
  if (!worker.CanRun(job.spec())) return std::nullopt;
  const pb::Stage stage = *job.StageToRun();
  if (stage == pb::MAP) {
    if (const auto local = run.TakeLocalMap(worker.info.host())) return TaskId{stage, *local};
  }
  int seen = 0;
  for (const uint32_t index : job.stage(stage).waiting) {
    if (!BetterElsewhere(run, job.task({stage, index}), worker)) return TaskId{stage, index};
    if (++seen == kLookAhead) break;
  }
  return std::nullopt;
}

// Returns whether it started an attempt.
bool FillOneSlot(std::vector<Run*>& runs, Worker& worker) {
  std::ranges::stable_sort(runs, {}, [](const Run* run) {
    return std::pair(run->job().running().size(), run->job().slot_time());
  });
  for (Run* run : runs) {
    const std::optional<TaskId> task = PickTask(*run, worker);
    if (!task) continue;
    run->Start(*task, worker);
    if (!run->job().StageToRun()) std::erase(runs, run);
    return true;
  }
  return false;
}

}  // namespace

int FaultsOn(const Job& job, const Task& task, const Worker& worker) {
  return std::ranges::count_if(task.attempts, [&](const Attempt* attempt) {
    return attempt->faulty() && job.sites()[attempt->site].boot_id == worker.info.boot_id();
  });
}

void FillSlots(Cluster& cluster, std::vector<Run*> runs) {
  std::erase_if(runs, [](const Run* run) { return !run->open() || !run->job().StageToRun(); });
  // One slot of each worker in a round, which spreads a job over the cluster.
  for (bool started = true; started && !runs.empty();) {
    started = false;
    for (Worker* worker : cluster.roster.WithRoom()) started |= FillOneSlot(runs, *worker);
  }
}

}  // namespace millrace
