// Shows unfinished jobs from the scheduler, and finished ones from the journal.
#pragma once

#include <absl/synchronization/mutex.h>

#include <memory>

#include "master/cluster_view.h"
#include "master/loop.h"

namespace millrace {

class LiveView : public ClusterView {
 public:
  // Both must outlive it.
  LiveView(Loop& loop, Journal& journal)
      : loop_(loop), journal_(journal), started_at_(loop.Now()) {}

  pb::ClusterStatus Cluster() const override;
  absl::StatusOr<pb::JobList> Jobs(const pb::JobQuery& query) const override;
  absl::StatusOr<pb::JobStatus> Job(const std::string& job_id) const override;
  absl::StatusOr<pb::TaskList> Tasks(const pb::TaskQuery& query) const override;
  absl::StatusOr<pb::Timeline> Timeline(const std::string& job_id) const override;
  absl::StatusOr<pb::LogList> Logs(const pb::LogQuery& query) const override;

 private:
  // Returns `report(job, now)`, wherever the job is.
  template <class Report>
  absl::StatusOr<Report> Inspect(const std::string& job_id, const auto& report) const;
  absl::StatusOr<std::shared_ptr<const millrace::Job>> Replay(const std::string& job_id) const;

  Loop& loop_;
  Journal& journal_;
  const Millis started_at_;
  mutable absl::Mutex mutex_;
  // The last one, since a page asks about one job many times.
  mutable std::shared_ptr<const millrace::Job> replayed_ ABSL_GUARDED_BY(mutex_);
};

}  // namespace millrace
