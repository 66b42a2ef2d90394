// A client's calls to the master. All of its gRPC is behind this header.
#pragma once

#include <absl/time/time.h>

#include <functional>
#include <memory>
#include <string>

#include "common/credentials.h"
#include "common/status.h"
#include "proto/client.pb.h"
#include "proto/status.pb.h"

namespace millrace {

// proto/services.proto says what each call does. If the master goes away, a call waits for it and
// is repeated, so kUnavailable means that it stayed away. Safe to call from any thread.
class MasterClient {
 public:
  struct Options {
    std::string address;  // As for OpenChannel.
    Credentials credentials;
    // How long to wait for a master that has gone away.
    absl::Duration patience = absl::Minutes(1);
    // Told, in a sentence, when the master goes and when it is back.
    std::function<void(const std::string&)> notice = [](const std::string&) {};
  };

  // Does not wait for a master that is down.
  static absl::StatusOr<MasterClient> Connect(Options options);
  MasterClient(MasterClient&&) noexcept;
  ~MasterClient();

  absl::StatusOr<pb::InstalledJobs> ListInstalled() const;
  absl::StatusOr<pb::BlobNames> FindMissingBlobs(const pb::BlobNames& names) const;
  absl::Status UploadBlob(const std::string& digest, const std::string& path) const;
  absl::StatusOr<pb::SubmitReply> Submit(const pb::SubmitRequest& request) const;
  // Calls `update` while the job is unfinished, and returns its final status.
  absl::StatusOr<pb::JobStatus> WatchJob(
      const std::string& job_id, const std::function<void(const pb::JobStatus&)>& update) const;
  absl::StatusOr<pb::JobList> ListJobs(const pb::JobQuery& query) const;
  absl::StatusOr<pb::JobStatus> GetJob(const std::string& job_id) const;
  absl::StatusOr<pb::TaskList> ListTasks(const pb::TaskQuery& query) const;
  absl::StatusOr<pb::LogList> GetLogs(const pb::LogQuery& query) const;
  absl::Status KillJob(const std::string& job_id) const;
  absl::StatusOr<pb::ClusterStatus> GetCluster() const;
  absl::Status DrainWorker(const std::string& name) const;
  absl::StatusOr<pb::PageUrl> GetPageUrl() const;

 private:
  class Connection;

  explicit MasterClient(std::unique_ptr<Connection> connection);

  std::unique_ptr<Connection> connection_;
};

inline bool IsFinal(const pb::JobStatus& job) { return job.state() >= pb::JobStatus::SUCCEEDED; }

}  // namespace millrace
