// The JSON under /api/. Each answer is a message of proto/status.proto.
#pragma once

#include <string>

#include "common/http/server.h"
#include "master/cluster_view.h"

namespace millrace {

// The caller has checked that the request shows `view_token`.
HttpServer::Response AnswerApi(const HttpServer::Request& request, const ClusterView& view,
                               const std::string& view_token);

// {"error": message}, with the HTTP status that fits.
HttpServer::Response ApiError(const absl::Status& error);

}  // namespace millrace
