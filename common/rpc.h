// gRPC channels and servers, under mutual TLS.
//
// An address is HOST:PORT, or unix:PATH for the embedded cluster. A Unix socket is guarded by its
// private folder, and needs no credentials.
#pragma once

#include <absl/time/time.h>
#include <grpcpp/channel.h>
#include <grpcpp/server.h>

#include <memory>
#include <string>
#include <vector>

#include "common/credentials.h"
#include "common/status.h"

namespace millrace {

// Connects on first use, and again within a second of the server's return. A frozen or cut-off
// server breaks the calls in progress within 20 seconds.
std::shared_ptr<grpc::Channel> OpenChannel(const std::string& address,
                                           const Credentials& credentials);

// Waits up to `patience` for the channel to connect. If it does not, says why, as ProbeMaster does;
// kDeadlineExceeded means that it needs more time.
absl::Status AwaitMaster(grpc::Channel& channel, const std::string& address,
                         const Credentials& credentials, absl::Duration patience);

struct RpcServer {
  std::unique_ptr<grpc::Server> server;
  int port = 0;  // The one taken, if the address asked for port 0.
};

// The services must outlive the server.
absl::StatusOr<RpcServer> StartRpcServer(const std::string& address, const Credentials& credentials,
                                         const std::vector<grpc::Service*>& services);

// The two kinds of status have the same codes.
grpc::Status ToRpc(const absl::Status& status);
absl::Status FromRpc(const grpc::Status& status);

}  // namespace millrace
