// Reading a file over HTTP: ahead of the caller, and from where it left off when a response breaks.
#pragma once

#include <functional>
#include <memory>

#include "common/http/client.h"
#include "common/storage/storage.h"

namespace millrace {

struct RemoteFile {
  std::string path;
  // Makes the request for the bytes from `begin` up to `end`.
  std::function<absl::StatusOr<HttpRequest>(uint64_t begin, uint64_t end)> request;
  // Explains a response that is not 2xx. With kUnavailable, the request is made again.
  std::function<absl::Status(const HttpResponse&)> explain;
  // The most that one request asks for, and how many are in flight. Their product bounds the
  // memory, except that a lone request holds next to none.
  uint64_t request_size = 0;
  size_t requests_at_once = 1;
};

std::unique_ptr<Reader> ReadRemote(std::shared_ptr<HttpClient> client, RemoteFile file,
                                   const ReadRange& range);

}  // namespace millrace
