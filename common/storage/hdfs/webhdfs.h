// Requests to one HDFS cluster's WebHDFS service.
#pragma once

#include <atomic>
#include <string>
#include <vector>

#include "common/storage/remote.h"

namespace millrace {

// Safe to call from any thread. A `path` is a whole URL, and `query` is like "op=OPEN&offset=0".
class WebHdfs {
 public:
  // `name_nodes` are URLs. Requests go to whichever is active.
  explicit WebHdfs(std::vector<std::string> name_nodes);

  // Asks a NameNode, with retries. A redirect is a value, and a refusal an error.
  absl::StatusOr<HttpResponse> Ask(const std::string& method, const std::string& path,
                                   const std::string& query);

  // Asks a NameNode where to read or write, and gives the request to make there.
  absl::StatusOr<HttpRequest> DataRequest(const std::string& method, const std::string& path,
                                          const std::string& query);

  // The error for a response that is not 2xx.
  static absl::Status Explain(const std::string& path, const HttpResponse& response);

  Remote& remote() { return remote_; }

 private:
  absl::StatusOr<HttpResponse> AskEach(const std::string& method, const std::string& path,
                                       const std::string& query);
  HttpRequest RequestTo(const std::string& method, std::string url) const;

  const std::vector<std::string> name_nodes_;
  const std::string user_;
  const std::string ca_file_;
  std::atomic<size_t> active_ = 0;
  Remote remote_;
};

// The part of an HDFS URL after its host, escaped.
std::string EscapedHdfsPath(std::string_view url);

}  // namespace millrace
