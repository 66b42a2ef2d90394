// The master's web server: the status page, its JSON, a health check and metrics. It only reads.
#pragma once

#include <memory>
#include <string>

#include "common/address.h"
#include "common/http/server.h"
#include "common/status.h"
#include "master/cluster_view.h"

namespace millrace {

// Safe to call from any thread. The destructor stops it.
class StatusPage {
 public:
  struct Options {
    Address address;  // Port 0 takes a free one.
    std::string view_token;
    // How a browser reaches it, such as "http://localhost:8080", if not by `address`.
    std::string public_url = {};
  };

  // `view` must outlive the page.
  static absl::StatusOr<std::unique_ptr<StatusPage>> Start(Options options,
                                                           const ClusterView& view);

  int port() const { return server_->port(); }

  // Links that carry the view token.
  std::string ClusterUrl() const;
  std::string JobUrl(const std::string& job_id) const;

 private:
  StatusPage(Options options, const ClusterView& view);

  HttpServer::Response Answer(const HttpServer::Request& request) const;
  HttpServer::Response Route(const HttpServer::Request& request) const;
  bool ShowsToken(const HttpServer::Request& request) const;

  Options options_;
  const ClusterView& view_;
  // Browsers send a host's cookies to all of its ports, so each cluster names its own.
  std::string cookie_name_;
  std::unique_ptr<HttpServer> server_;
};

}  // namespace millrace
