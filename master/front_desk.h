// What clients ask the master to do, apart from gRPC.
#pragma once

#include <absl/synchronization/mutex.h>

#include <functional>
#include <string>

#include "master/blob_store.h"
#include "master/cluster_view.h"
#include "master/loop.h"
#include "proto/client.pb.h"

namespace millrace {

// Safe to call from any thread. A call that changes a job returns once the change is durable.
class FrontDesk {
 public:
  // All must outlive it.
  FrontDesk(Loop& loop, Journal& journal, BlobStore& blobs, const ClusterView& view)
      : loop_(loop), journal_(journal), blobs_(blobs), view_(view) {}

  pb::InstalledJobs Installed();
  pb::BlobNames FindMissingBlobs(const pb::BlobNames& names);
  // As BlobStore::Add.
  absl::Status AddBlob(const std::string& digest, const std::function<std::string()>& next);

  // Returns the job's id, which follows from the request's.
  absl::StatusOr<std::string> Submit(const pb::SubmitRequest& request);
  // Shows the job's status until it is final, or until `show` returns false.
  absl::Status Watch(const std::string& job_id, const std::function<bool(pb::JobStatus)>& show);
  absl::Status Kill(const std::string& job_id);
  absl::Status Drain(const std::string& worker_name);

 private:
  absl::Status Admit(const std::string& job_id, const pb::SubmitRequest& request);
  absl::Status AwaitVerdict(const std::string& job_id);

  Loop& loop_;
  Journal& journal_;
  BlobStore& blobs_;
  const ClusterView& view_;
  absl::Mutex admitting_;  // Makes looking for a job and adding it one step.
};

}  // namespace millrace
