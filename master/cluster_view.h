// All that the status page may do with the master: look.
#pragma once

#include <string>

#include "common/status.h"
#include "proto/status.pb.h"

namespace millrace {

// Safe to call from any thread. A job that is unknown, or has left the history, is kNotFound.
class ClusterView {
 public:
  virtual ~ClusterView() = default;

  virtual pb::ClusterStatus Cluster() const = 0;
  virtual absl::StatusOr<pb::JobList> Jobs(const pb::JobQuery& query) const = 0;
  virtual absl::StatusOr<pb::JobStatus> Job(const std::string& job_id) const = 0;
  virtual absl::StatusOr<pb::TaskList> Tasks(const pb::TaskQuery& query) const = 0;
  virtual absl::StatusOr<pb::Timeline> Timeline(const std::string& job_id) const = 0;
  virtual absl::StatusOr<pb::LogList> Logs(const pb::LogQuery& query) const = 0;
};

}  // namespace millrace
