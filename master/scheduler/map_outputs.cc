#include "master/scheduler/map_outputs.h"

#include <algorithm>
#include <set>

namespace millrace {
namespace {

constexpr uint32_t kMaxReduceRestarts = 10;

}  // namespace

pb::LocateMaps LocateMaps(const Job& job) {
  pb::LocateMaps command;
  command.set_job_id(job.id());
  pb::MapLocations& locations = *command.mutable_locations();
  std::vector<uint32_t> server_of_site;
  for (const Site& site : job.sites()) {
    server_of_site.push_back(locations.urls_size());
    if (site.outputs > 0) locations.add_urls(site.shuffle_url);
  }
  for (const Task& map : job.stage(pb::MAP).tasks) {
    locations.add_servers(server_of_site[map.winner->site]);
    locations.add_attempts(map.winner->id);
  }
  return command;
}

void ReconcileOutputs(Run& run, uint32_t site, const absl::flat_hash_set<uint64_t>& held) {
  const Job& job = run.job();
  if (!job.has_reducers() || job.conclusion()) return;
  pb::Change lost;
  pb::Change found;
  for (const Task& map : job.stage(pb::MAP).tasks) {
    const Attempt* winner = map.winner;
    if (winner == nullptr || winner->site != site || winner->unreadable) continue;
    const bool there = held.contains(winner->id);
    if (!there && !map.output_lost) lost.mutable_outputs_lost()->add_indexes(winner->task.index);
    if (!there || !map.output_lost) continue;
    found.mutable_outputs_found()->add_indexes(winner->task.index);
    for (const Attempt* redo : map.attempts) {
      if (redo->running()) run.Stop(*redo, pb::AttemptStatus::KILLED, "");
    }
  }
  if (lost.has_outputs_lost()) run.Record(std::move(lost));
  if (found.has_outputs_found()) run.Record(std::move(found));
}

std::vector<uint32_t> LoseUnreadableOutputs(Run& run, const Attempt& reducer,
                                            const pb::Failure& failure) {
  pb::Change change;
  std::set<uint32_t> sites;
  for (const uint32_t index : std::set(failure.lost_maps().begin(), failure.lost_maps().end())) {
    const Task& map = run.job().task({pb::MAP, index});
    if (!map.done() || map.located_since > reducer.locations_version) continue;
    change.mutable_outputs_lost()->add_indexes(index);
    sites.insert(map.winner->site);
  }
  if (sites.empty()) return {};
  change.mutable_outputs_lost()->set_fault(
      fmt::format("{} could not read its output: {}", TaskName(reducer.task), failure.message()));
  run.Record(std::move(change));
  return {sites.begin(), sites.end()};
}

void RestartReducers(Run& run, const Attempt& map) {
  const Stage& reducers = run.job().stage(pb::REDUCE);
  if (reducers.waiting.size() == reducers.tasks.size()) return;
  if (run.job().reduce_restarts() == kMaxReduceRestarts) {
    return run.Fail(
        fmt::format("{} gave different output when it was redone, and the reducers have already "
                    "started again {} times for such changes; make the job's Map repeatable",
                    TaskName(map.task), kMaxReduceRestarts),
        &map);
  }
  const std::string reason = TaskName(map.task) + " gave different output when it was redone";
  const auto is_reducer = [](const Attempt& attempt) { return attempt.task.stage == pb::REDUCE; };
  for (const Attempt* reducer : run.Running(is_reducer)) {
    run.Stop(*reducer, pb::AttemptStatus::LOST, reason);
  }
  pb::Change change;
  change.set_reducers_restarted(true);
  run.Record(std::move(change));
}

bool IsServing(const Job& job, uint32_t site) {
  return job.sites()[site].outputs > 0 && job.stage(pb::REDUCE).running() > 0;
}

}  // namespace millrace
