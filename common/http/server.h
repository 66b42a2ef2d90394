// A small HTTP/1.1 server with kept-alive connections and a thread for each.
#pragma once

#include <absl/time/time.h>

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "common/status.h"

namespace millrace {

// The destructor cuts every connection and waits for the handlers that are running.
class HttpServer {
 public:
  // The first value given for each name.
  class Fields {
   public:
    void Add(std::string name, std::string value) {
      values_.emplace(std::move(name), std::move(value));
    }
    // Empty if there is none.
    std::string_view operator[](std::string_view name) const {
      const auto found = values_.find(name);
      return found == values_.end() ? std::string_view() : found->second;
    }

   private:
    std::map<std::string, std::string, std::less<>> values_;
  };

  struct Request {
    std::string method;
    std::string path;  // Percent-decoded, without the query.
    Fields query;      // Percent-decoded.
    Fields headers;    // By lower-case name.
    Fields cookies;
    std::string body;
  };

  // Puts the body's next bytes in `buffer` and returns how many, or 0 at the end. An error cuts the
  // connection, so the client never takes a part for the whole. It may block. It is called, and
  // destroyed, on one thread at a time.
  using Pull = std::function<absl::StatusOr<size_t>(std::span<char> buffer)>;

  struct Response {
    int status = 200;
    std::vector<std::pair<std::string, std::string>> headers = {};
    std::string body = {};
    // If set, it gives the body instead.
    Pull pull = nullptr;
    // How many bytes `pull` will give. Without it the body is sent in chunks.
    std::optional<uint64_t> length = std::nullopt;
  };

  // Called from many threads at once. The answer to HEAD loses its body on the way.
  using Handler = std::function<Response(const Request&)>;

  struct Options {
    std::string host = "127.0.0.1";
    int port = 0;  // 0 takes a free one.
    // In PEM. With these it speaks HTTPS.
    std::string certificate = {};
    std::string private_key = {};
    // A request with a longer body is refused.
    size_t max_body_size = 1 << 20;
    // The size of a Pull's buffer; a little less when the body is sent in chunks.
    size_t block_size = 256 << 10;
    // A connection that moves no byte for this long is closed. At least a second.
    absl::Duration idle_timeout = absl::Minutes(2);
  };

  // A port that is taken gives kAlreadyExists.
  static absl::StatusOr<std::unique_ptr<HttpServer>> Start(Options options, Handler handler);
  virtual ~HttpServer() = default;

  virtual int port() const = 0;
};

}  // namespace millrace
