#include "worker/agent/workload.h"

#include <glog/logging.h>

namespace millrace {
namespace {

// Such a name cannot reach outside a work folder.
bool IsJobId(std::string_view name) {
  return !name.empty() &&
         name.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789-") == std::string_view::npos;
}

}  // namespace

Workload::Workload(pb::Task::Local local, Plugins plugins, WorkFolders& folders,
                   ShuffleServer& shuffle)
    : local_(std::move(local)),
      plugins_(std::move(plugins)),
      folders_(folders),
      shuffle_(shuffle) {}

void Workload::Open(pb::OpenJob job) {
  if (!IsJobId(job.job_id())) return;
  folders_.AddJob(job.job_id());
  shuffle_.Admit(job.job_id(), job.common().shuffle_token());
  pb::Task::Local& local = *job.mutable_common()->mutable_local() = local_;
  if (const auto plugin = plugins_.find(job.spec().job()); plugin != plugins_.end()) {
    local.set_plugin(plugin->second.path);
  }
  job.mutable_common()->set_job_id(job.job_id());

  const absl::MutexLock lock(&mutex_);
  LOG_IF(INFO, !jobs_.contains(job.job_id())) << "opened job " << job.job_id();
  Job& open = jobs_[job.job_id()];
  open.spec = std::make_shared<pb::JobSpec>(std::move(*job.mutable_spec()));
  open.common = std::move(*job.mutable_common());
}

void Workload::Locate(pb::LocateMaps maps) {
  const absl::MutexLock lock(&mutex_);
  if (const auto job = jobs_.find(maps.job_id()); job != jobs_.end()) {
    job->second.map_locations = std::move(*maps.mutable_locations());
  }
}

absl::StatusOr<Assignment> Workload::Assign(pb::Assign assign) {
  const absl::MutexLock lock(&mutex_);
  const auto found = jobs_.find(assign.job_id());
  if (found == jobs_.end()) return Unavailable("the job is not open on this worker");
  const Job& job = found->second;
  Assignment assignment = {
      .task = job.common,
      .spec = job.spec,
      .attempt = std::make_shared<LiveAttempt>(absl::Milliseconds(job.spec->task_timeout_ms())),
  };
  pb::Task& task = assignment.task;
  task.set_attempt_id(assign.attempt_id());
  task.set_attempt_number(assign.attempt_number());
  task.set_stage(assign.stage());
  task.set_index(assign.index());
  task.mutable_splits()->Swap(assign.mutable_splits());
  if (assign.stage() == pb::REDUCE) *task.mutable_map_locations() = job.map_locations;
  running_[assign.attempt_id()] = {assign.job_id(), assign.stage(), assignment.attempt};
  return assignment;
}

void Workload::Kill(uint64_t attempt_id) {
  const absl::MutexLock lock(&mutex_);
  if (const auto running = running_.find(attempt_id); running != running_.end()) {
    running->second.attempt->Kill();
  }
}

void Workload::Forget(const std::string& job_id) {
  {
    const absl::MutexLock lock(&mutex_);
    if (jobs_.erase(job_id) == 0) return;
    for (auto& [id, running] : running_) {
      if (running.job_id != job_id) continue;
      running.attempt->Kill();
      running.job_id.clear();
    }
  }
  shuffle_.Forget(job_id);
  folders_.DiscardJob(job_id);
  LOG(INFO) << "closed job " << job_id;
}

void Workload::KillAll() {
  const absl::MutexLock lock(&mutex_);
  for (const auto& [id, running] : running_) running.attempt->Kill();
}

void Workload::Retire(const pb::AttemptEnded& ended) {
  const absl::MutexLock lock(&mutex_);
  const auto running = running_.extract(ended.attempt_id());
  if (!running || running.mapped().stage != pb::MAP || ended.result().has_failure()) return;
  if (const auto job = jobs_.find(running.mapped().job_id); job != jobs_.end()) {
    job->second.map_outputs.push_back(ended.attempt_id());
  }
}

bool Workload::empty() const {
  const absl::MutexLock lock(&mutex_);
  return jobs_.empty();
}

void Workload::AddTo(pb::Register& registration) const {
  const absl::MutexLock lock(&mutex_);
  for (const auto& [id, job] : jobs_) {
    pb::Register::Held& held = *registration.add_held();
    held.set_job_id(id);
    held.mutable_map_outputs()->Add(job.map_outputs.begin(), job.map_outputs.end());
  }
  for (const auto& [id, running] : running_) registration.add_running(id);
}

void Workload::AddTo(pb::Heartbeat& heartbeat) const {
  const absl::MutexLock lock(&mutex_);
  for (const auto& [id, running] : running_) {
    pb::Heartbeat::Running& entry = *heartbeat.add_running();
    entry.set_attempt_id(id);
    *entry.mutable_progress() = running.attempt->progress();
  }
}

}  // namespace millrace
