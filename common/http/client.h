// An HTTP/1.1 client that keeps connections alive and runs many requests on one thread.
//
//   HttpClient client;
//   auto first = client.Start({.url = ..., .receive = ...});
//   auto second = client.Start({.url = ..., .receive = ...});
//   while (!first->done() && !second->done()) client.Poll();
#pragma once

#include <absl/container/flat_hash_map.h>
#include <absl/time/time.h>

#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "common/status.h"

namespace millrace {

struct HttpResponse {
  bool ok() const { return code / 100 == 2; }
  // Empty if there is none. `name` is in lower case.
  std::string Header(const std::string& name) const;

  int code = 0;
  absl::flat_hash_map<std::string, std::string> headers;
  std::string body;  // Unless HttpRequest::receive took it.
};

struct HttpRequest {
  // Signs a request as AWS does (SigV4). The URL must be canonical already.
  struct AwsSigner {
    std::string region;
    std::string key_id;
    std::string secret;
  };

  std::string method = "GET";
  std::string url;
  std::vector<std::string> headers;  // Each is "Name: value".
  std::string_view body;             // Must outlive the call.
  bool streams_body = false;         // The body comes through HttpCall::Send instead.

  // These two see only a 2xx response: its head, and then its body as it arrives. An error from
  // either ends the call with that error. They must not use the client.
  std::function<absl::Status(const HttpResponse&)> accept;
  std::function<absl::Status(std::string_view)> receive;

  // In PEM. If set, the server must hold this certificate's key, and its name does not matter.
  std::string pinned_certificate;
  std::string ca_file;     // Authorities to trust in place of the system's.
  bool use_proxy = false;  // Heed http_proxy, https_proxy and no_proxy.
  AwsSigner aws;           // Used if it has a key.

  absl::Duration connect_timeout = absl::Seconds(10);
  // The longest wait with no byte moving. Only time spent in the client counts.
  absl::Duration stall_timeout = absl::Seconds(60);
};

// A request in flight. Destroying it cancels it. It must not outlive its client.
class HttpCall {
 public:
  virtual ~HttpCall() = default;

  virtual bool done() const = 0;
  // Sends the next bytes of a streamed body. False if the call ended first; Wait says why.
  virtual bool Send(std::string_view bytes) = 0;
  // For `receive` to call: little more of the body arrives until the next Poll.
  virtual void PauseReceiving() = 0;
  // Ends a streamed body, and polls until the call is done. Call it once. Any whole response is a
  // value, whatever its code, and redirects are not followed. A failure of the network is
  // kUnavailable, and an untrusted certificate kUnauthenticated.
  virtual absl::StatusOr<HttpResponse> Wait() = 0;
};

// For one thread at a time. It costs nothing until its first request.
class HttpClient {
 public:
  HttpClient();
  ~HttpClient();

  std::unique_ptr<HttpCall> Start(HttpRequest request);
  // Runs every call until one of them moves some bytes or ends. Returns at once if none is running.
  void Poll();

  absl::StatusOr<HttpResponse> Fetch(HttpRequest request) {
    return Start(std::move(request))->Wait();
  }

 private:
  class Call;

  bool RunCalls();

  void* multi_ = nullptr;  // libcurl's set of transfers, which owns the connections.
  std::vector<Call*> running_;
};

// Escapes all but ASCII letters, digits, "-._~" and the characters in `keep`.
std::string PercentEncode(std::string_view text, std::string_view keep = "");

}  // namespace millrace
