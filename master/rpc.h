// Serves proto/services.proto. Its handlers only translate.
#pragma once

#include <memory>
#include <string>

#include "common/credentials.h"
#include "common/status.h"

namespace millrace {

class BlobStore;
class ClusterView;
class FrontDesk;
class Loop;
class StatusPage;

// The destructor breaks off the calls in progress and waits for their handlers.
class MasterRpc {
 public:
  // All must outlive the server.
  struct Parts {
    Loop& loop;
    FrontDesk& desk;
    const BlobStore& blobs;
    const ClusterView& view;
    const StatusPage* page;  // May be null.
  };

  static absl::StatusOr<std::unique_ptr<MasterRpc>> Start(const std::string& address,
                                                          const Credentials& credentials,
                                                          const Parts& parts);
  virtual ~MasterRpc() = default;

  virtual int port() const = 0;
};

}  // namespace millrace
