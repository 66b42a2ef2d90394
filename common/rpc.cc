#include "common/rpc.h"

#include <absl/time/clock.h>
#include <glog/logging.h>
#include <grpc/support/log.h>
#include <grpcpp/create_channel.h>
#include <grpcpp/security/credentials.h>
#include <grpcpp/security/server_credentials.h>
#include <grpcpp/server_builder.h>

#include "common/limits.h"
#include "common/probe.h"

namespace millrace {
namespace {

constexpr int kPingTimeoutMs = 10'000;

bool IsUnixSocket(const std::string& address) { return address.starts_with("unix:"); }

// The embedded cluster's two ends stop together, under Ctrl-Z or a debugger, and need no pings.
int PingIntervalMs(const std::string& address) { return IsUnixSocket(address) ? INT_MAX : 10'000; }

// gRPC would write every refused handshake to standard error.
void RouteLibraryLog() {
  gpr_set_log_function([](gpr_log_func_args* entry) { VLOG(1) << "gRPC: " << entry->message; });
}

std::shared_ptr<grpc::ServerCredentials> MutualTls(const Credentials& credentials) {
  grpc::SslServerCredentialsOptions options(
      GRPC_SSL_REQUEST_AND_REQUIRE_CLIENT_CERTIFICATE_AND_VERIFY);
  options.pem_root_certs = credentials.certificate;
  options.pem_key_cert_pairs.push_back({credentials.private_key, credentials.certificate});
  return grpc::SslServerCredentials(options);
}

}  // namespace

std::shared_ptr<grpc::Channel> OpenChannel(const std::string& address,
                                           const Credentials& credentials) {
  RouteLibraryLog();
  grpc::ChannelArguments arguments;
  arguments.SetMaxReceiveMessageSize(limits::kMaxMessageSize);
  arguments.SetInt(GRPC_ARG_ENABLE_HTTP_PROXY, 0);
  arguments.SetInt(GRPC_ARG_ENABLE_RETRIES, 0);
  arguments.SetInt(GRPC_ARG_USE_LOCAL_SUBCHANNEL_POOL, 1);
  arguments.SetInt(GRPC_ARG_INITIAL_RECONNECT_BACKOFF_MS, 100);
  arguments.SetInt(GRPC_ARG_MAX_RECONNECT_BACKOFF_MS, 800);
  arguments.SetInt(GRPC_ARG_DNS_MIN_TIME_BETWEEN_RESOLUTIONS_MS, 1000);
  arguments.SetInt(GRPC_ARG_KEEPALIVE_TIME_MS, PingIntervalMs(address));
  arguments.SetInt(GRPC_ARG_KEEPALIVE_TIMEOUT_MS, kPingTimeoutMs);
  arguments.SetInt(GRPC_ARG_HTTP2_MAX_PINGS_WITHOUT_DATA, 0);
  if (IsUnixSocket(address)) {
    return grpc::CreateCustomChannel(address, grpc::InsecureChannelCredentials(), arguments);
  }
  arguments.SetSslTargetNameOverride(kCertificateName);
  const auto tls = grpc::SslCredentials(
      {credentials.certificate, credentials.private_key, credentials.certificate});
  return grpc::CreateCustomChannel("dns:///" + address, tls, arguments);
}

absl::Status AwaitMaster(grpc::Channel& channel, const std::string& address,
                         const Credentials& credentials, absl::Duration patience) {
  if (channel.WaitForConnected(absl::ToChronoTime(absl::Now() + patience))) return absl::OkStatus();
  if (!IsUnixSocket(address)) {
    ASSIGN_OR_RETURN(const Address master, Address::Parse(address, {}));
    RETURN_IF_ERROR(ProbeMaster(master, credentials));
  }
  return absl::DeadlineExceededError(fmt::format("the master at {} is slow to connect", address));
}

absl::StatusOr<RpcServer> StartRpcServer(const std::string& address, const Credentials& credentials,
                                         const std::vector<grpc::Service*>& services) {
  RouteLibraryLog();
  RpcServer started;
  grpc::ServerBuilder builder;
  builder.SetMaxReceiveMessageSize(limits::kMaxMessageSize);
  builder.AddChannelArgument(GRPC_ARG_ALLOW_REUSEPORT, 0);
  builder.AddChannelArgument(GRPC_ARG_KEEPALIVE_TIME_MS, PingIntervalMs(address));
  builder.AddChannelArgument(GRPC_ARG_KEEPALIVE_TIMEOUT_MS, kPingTimeoutMs);
  builder.AddChannelArgument(GRPC_ARG_HTTP2_MAX_PINGS_WITHOUT_DATA, 0);
  builder.AddChannelArgument(GRPC_ARG_HTTP2_MAX_PING_STRIKES, 0);
  builder.AddListeningPort(
      address, IsUnixSocket(address) ? grpc::InsecureServerCredentials() : MutualTls(credentials),
      &started.port);
  for (grpc::Service* service : services) builder.RegisterService(service);
  started.server = builder.BuildAndStart();
  if (!started.server) {
    return Unavailable("cannot listen on {}: it is in use, or not an address of this machine",
                       address);
  }
  return started;
}

grpc::Status ToRpc(const absl::Status& status) {
  return {static_cast<grpc::StatusCode>(status.code()), Message(status)};
}

absl::Status FromRpc(const grpc::Status& status) {
  return {static_cast<absl::StatusCode>(status.error_code()), status.error_message()};
}

}  // namespace millrace
