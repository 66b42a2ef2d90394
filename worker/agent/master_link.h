// The worker's calls to the master. All of its gRPC is behind this header.
#pragma once

#include <absl/time/time.h>

#include <functional>
#include <memory>
#include <string>

#include "common/credentials.h"
#include "common/status.h"
#include "proto/worker.pb.h"

namespace millrace {

// Safe to call from any thread.
class MasterLink {
 public:
  // One thread may read while another writes. Both return false once the stream has broken.
  class Stream {
   public:
    virtual ~Stream() = default;

    virtual bool Read(pb::MasterMessage& message) = 0;
    virtual bool Write(const pb::WorkerMessage& message) = 0;
    // Any thread may break the stream.
    virtual void Cancel() = 0;
    // Why it broke. Call it once, after reading and writing have stopped.
    virtual absl::Status Finish() = 0;
  };

  // `address` is as for OpenChannel.
  static std::unique_ptr<MasterLink> Open(const std::string& address, Credentials credentials);
  virtual ~MasterLink() = default;

  // Waits for a connection, for about `patience`. An error is ProbeMaster's.
  virtual absl::Status Connect(absl::Duration patience) = 0;

  virtual std::unique_ptr<Stream> Attach() = 0;

  // Stops at the sink's first error. kUnavailable means that the master is away.
  virtual absl::Status FetchBlob(const std::string& digest,
                                 const std::function<absl::Status(std::string_view)>& sink) = 0;
};

}  // namespace millrace
