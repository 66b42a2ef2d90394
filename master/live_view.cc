#include "master/live_view.h"

#include <algorithm>

#include "common/program.h"
#include "master/report/job_report.h"
#include "master/report/task_report.h"

namespace millrace {

pb::ClusterStatus LiveView::Cluster() const {
  pb::ClusterStatus status = loop_.With(ReportCluster);
  status.set_version(std::string(Version()));
  status.set_started_at_ms(started_at_);
  return status;
}

absl::StatusOr<pb::JobList> LiveView::Jobs(const pb::JobQuery& query) const {
  const uint32_t limit = PageSize(query.limit());
  pb::JobList list;
  loop_.With([&](const Scheduler& scheduler, Millis now) {
    std::vector<const millrace::Job*> jobs = scheduler.Jobs();
    std::ranges::reverse(jobs);
    list.set_total(jobs.size());
    for (size_t i = query.offset(); i < jobs.size() && i - query.offset() < limit; ++i) {
      *list.add_jobs() = InBrief(ReportJob(scheduler, *jobs[i], now));
    }
  });
  ASSIGN_OR_RETURN(pb::JobList past,
                   journal_.ReadHistory(query.offset() - std::min(query.offset(), list.total()),
                                        limit - list.jobs_size()));
  list.set_total(list.total() + past.total());
  const int live = list.jobs_size();
  for (pb::JobStatus& job : *past.mutable_jobs()) {
    // One that has just finished may be in both places.
    const auto same = [&](const pb::JobStatus& other) { return other.id() == job.id(); };
    if (std::any_of(list.jobs().begin(), list.jobs().begin() + live, same)) {
      list.set_total(list.total() - 1);
    } else {
      job.set_now_ms(loop_.Now());
      *list.add_jobs() = std::move(job);
    }
  }
  return list;
}

absl::StatusOr<pb::JobStatus> LiveView::Job(const std::string& job_id) const {
  std::optional<pb::JobStatus> live;
  loop_.With([&](const Scheduler& scheduler, Millis now) {
    if (const auto* job = scheduler.FindJob(job_id)) live = ReportJob(scheduler, *job, now);
  });
  if (live) return *std::move(live);
  ASSIGN_OR_RETURN(pb::JobStatus past, journal_.ReadStatus(job_id));
  past.set_now_ms(loop_.Now());
  return past;
}

template <class Report>
absl::StatusOr<Report> LiveView::Inspect(const std::string& job_id, const auto& report) const {
  std::optional<Report> live;
  loop_.With([&](const Scheduler& scheduler, Millis now) {
    if (const auto* job = scheduler.FindJob(job_id)) live = report(*job, now);
  });
  if (live) return *std::move(live);
  ASSIGN_OR_RETURN(const auto job, Replay(job_id));
  return report(*job, loop_.Now());
}

absl::StatusOr<std::shared_ptr<const Job>> LiveView::Replay(const std::string& job_id) const {
  {
    const absl::MutexLock lock(&mutex_);
    if (replayed_ != nullptr && replayed_->id() == job_id) return replayed_;
  }
  ASSIGN_OR_RETURN(const pb::Changes history, journal_.ReadChanges(job_id));
  auto job = std::make_shared<const millrace::Job>(job_id, history);
  const absl::MutexLock lock(&mutex_);
  if (job->finished()) replayed_ = job;
  return job;
}

absl::StatusOr<pb::TaskList> LiveView::Tasks(const pb::TaskQuery& query) const {
  return Inspect<pb::TaskList>(
      query.job_id(), [&](const auto& job, Millis now) { return ReportTasks(job, query, now); });
}

absl::StatusOr<pb::Timeline> LiveView::Timeline(const std::string& job_id) const {
  return Inspect<pb::Timeline>(job_id, ReportTimeline);
}

absl::StatusOr<pb::LogList> LiveView::Logs(const pb::LogQuery& query) const {
  return Inspect<pb::LogList>(query.job_id(),
                              [&](const auto& job, Millis) { return ReportLogs(job, query); });
}

}  // namespace millrace
