#include "common/http/server.h"

#include <absl/cleanup/cleanup.h>
#include <absl/strings/ascii.h>
#include <absl/strings/numbers.h>
#include <glog/logging.h>
#include <microhttpd.h>
#include <netdb.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <sys/socket.h>
#include <unistd.h>

#include <algorithm>

namespace millrace {
namespace {

using Request = HttpServer::Request;
using Response = HttpServer::Response;

constexpr unsigned kMaxConnections = 4096;

// Returns a listening socket. libmicrohttpd could make its own, but would not say why it failed.
absl::StatusOr<int> Listen(const std::string& host, int port) {
  if (port < 0 || port > UINT16_MAX) return Invalid("{} is not a port number", port);
  addrinfo hints{};
  hints.ai_flags = AI_PASSIVE | AI_NUMERICSERV;
  hints.ai_socktype = SOCK_STREAM;
  addrinfo* address = nullptr;
  if (const int error = getaddrinfo(host.empty() ? nullptr : host.c_str(),
                                    std::to_string(port).c_str(), &hints, &address)) {
    return Invalid("cannot listen on {}:{}: {}", host, port, gai_strerror(error));
  }
  const absl::Cleanup free_address = [&] { freeaddrinfo(address); };

  const int fd = socket(address->ai_family, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
  if (fd < 0) return SystemError("cannot listen on {}:{}", host, port);
  absl::Cleanup close_socket = [&] { close(fd); };
  const int on = 1;
  setsockopt(fd, SOL_SOCKET, SO_REUSEADDR, &on, sizeof on);
  setsockopt(fd, IPPROTO_TCP, TCP_NODELAY, &on, sizeof on);  // Connections inherit it.
  if (bind(fd, address->ai_addr, address->ai_addrlen) != 0 || listen(fd, SOMAXCONN) != 0) {
    if (errno != EADDRINUSE) return SystemError("cannot listen on {}:{}", host, port);
    return absl::AlreadyExistsError(fmt::format(
        "cannot listen on {}:{}: another program has that port; stop it or choose another port",
        host, port));
  }
  std::move(close_socket).Cancel();
  return fd;
}

MHD_Result AddField(void* context, MHD_ValueKind kind, const char* name_data, size_t name_size,
                    const char* value_data, size_t value_size) {
  Request& request = *static_cast<Request*>(context);
  std::string name(name_data, name_size);
  std::string value(value_data, value_data + value_size);
  if (kind == MHD_HEADER_KIND) {
    request.headers.Add(absl::AsciiStrToLower(name), std::move(value));
  } else if (kind == MHD_COOKIE_KIND) {
    request.cookies.Add(std::move(name), std::move(value));
  } else if (kind == MHD_GET_ARGUMENT_KIND) {
    request.query.Add(std::move(name), std::move(value));
  }
  return MHD_YES;
}

std::unique_ptr<Request> ReadHead(MHD_Connection* connection, const char* method,
                                  const char* path) {
  auto request = std::make_unique<Request>();
  request->method = method;
  request->path = path;
  for (const MHD_ValueKind kind : {MHD_HEADER_KIND, MHD_COOKIE_KIND, MHD_GET_ARGUMENT_KIND}) {
    MHD_get_connection_values_n(connection, kind, AddField, request.get());
  }
  return request;
}

// A body on its way out.
struct Stream {
  HttpServer::Pull pull;
  bool length_known;

  static ssize_t Read(void* self, uint64_t /*position*/, char* buffer, size_t size) {
    Stream& stream = *static_cast<Stream*>(self);
    const absl::StatusOr<size_t> filled = stream.pull({buffer, size});
    if (!filled.ok()) {
      LOG(WARNING) << "Cutting an HTTP response short: " << filled.status();
      return MHD_CONTENT_READER_END_WITH_ERROR;
    }
    if (*filled > 0) return static_cast<ssize_t>(*filled);
    return stream.length_known ? MHD_CONTENT_READER_END_WITH_ERROR
                               : MHD_CONTENT_READER_END_OF_STREAM;
  }
  static void Free(void* self) { delete static_cast<Stream*>(self); }
};

MHD_Result Send(MHD_Connection* connection, Response response, size_t block_size) {
  MHD_Response* reply = nullptr;
  if (response.pull) {
    const uint64_t length = response.length.value_or(MHD_SIZE_UNKNOWN);
    reply = MHD_create_response_from_callback(
        length, std::clamp<uint64_t>(length, 1, block_size), Stream::Read,
        new Stream{std::move(response.pull), response.length.has_value()}, Stream::Free);
  } else {
    reply = MHD_create_response_from_buffer(response.body.size(), response.body.data(),
                                            MHD_RESPMEM_MUST_COPY);
  }
  if (reply == nullptr) return MHD_NO;
  const absl::Cleanup release = [&] { MHD_destroy_response(reply); };
  for (const auto& [name, value] : response.headers) {
    if (MHD_add_response_header(reply, name.c_str(), value.c_str()) == MHD_NO) return MHD_NO;
  }
  return MHD_queue_response(connection, response.status, reply);
}

class Daemon final : public HttpServer {
 public:
  Daemon(Options options, Handler handler)
      : options_(std::move(options)), handler_(std::move(handler)) {}
  ~Daemon() override {
    if (daemon_ != nullptr) MHD_stop_daemon(daemon_);
  }

  absl::Status Run() {
    ASSIGN_OR_RETURN(const int listener, Listen(options_.host, options_.port));
    unsigned flags = MHD_USE_THREAD_PER_CONNECTION | MHD_USE_POLL_INTERNAL_THREAD | MHD_USE_ITC;
    std::vector<MHD_OptionItem> settings = {
        {MHD_OPTION_LISTEN_SOCKET, listener, nullptr},
        {MHD_OPTION_CONNECTION_LIMIT, kMaxConnections, nullptr},
        {MHD_OPTION_CONNECTION_TIMEOUT, absl::ToInt64Seconds(options_.idle_timeout), nullptr},
        // Chunks are built in this memory, and a request's head must fit it too.
        {MHD_OPTION_CONNECTION_MEMORY_LIMIT,
         std::max<intptr_t>(static_cast<intptr_t>(options_.block_size), 32 << 10), nullptr}};
    if (!options_.certificate.empty()) {
      flags |= MHD_USE_TLS;
      settings.push_back({MHD_OPTION_HTTPS_MEM_CERT, 0, options_.certificate.data()});
      settings.push_back({MHD_OPTION_HTTPS_MEM_KEY, 0, options_.private_key.data()});
    }
    settings.push_back({MHD_OPTION_END, 0, nullptr});

    daemon_ =
        MHD_start_daemon(flags, 0, nullptr, nullptr, OnData, this, MHD_OPTION_NOTIFY_COMPLETED,
                         OnEnd, nullptr, MHD_OPTION_ARRAY, settings.data(), MHD_OPTION_END);
    if (daemon_ != nullptr) return absl::OkStatus();
    return Invalid("cannot serve on {}:{}: {}", options_.host, options_.port,
                   (flags & MHD_USE_TLS) != 0 ? "the certificate or its key is not usable"
                                              : "out of threads or file descriptors");
  }

  int port() const override {
    return MHD_get_daemon_info(daemon_, MHD_DAEMON_INFO_BIND_PORT)->port;
  }

 private:
  // Called for a request's head, for each piece of its body, and once more at its end.
  static MHD_Result OnData(void* self, MHD_Connection* connection, const char* path,
                           const char* method, const char* /*version*/, const char* piece,
                           size_t* piece_size, void** state) {
    const Daemon& daemon = *static_cast<Daemon*>(self);
    const Options& options = daemon.options_;
    if (*state == nullptr) {
      *state = ReadHead(connection, method, path).release();
      return daemon.RefuseLongBody(connection, *static_cast<Request*>(*state));
    }
    Request& request = *static_cast<Request*>(*state);
    if (*piece_size == 0) return Send(connection, daemon.handler_(request), options.block_size);
    // No answer can be sent in mid-body, so a chunked body that grows too long is cut off.
    if (request.body.size() + *piece_size > options.max_body_size) return MHD_NO;
    request.body.append(piece, std::exchange(*piece_size, 0));
    return MHD_YES;
  }

  static void OnEnd(void* /*unused*/, MHD_Connection* /*connection*/, void** state,
                    MHD_RequestTerminationCode /*reason*/) {
    delete static_cast<Request*>(std::exchange(*state, nullptr));
  }

  MHD_Result RefuseLongBody(MHD_Connection* connection, const Request& request) const {
    uint64_t length = 0;
    if (!absl::SimpleAtoi(std::string(request.headers["content-length"]), &length) ||
        length <= options_.max_body_size) {
      return MHD_YES;
    }
    const std::string reason = fmt::format("a body is at most {} bytes\n", options_.max_body_size);
    return Send(connection, {.status = MHD_HTTP_CONTENT_TOO_LARGE, .body = reason}, 0);
  }

  Options options_;
  Handler handler_;
  MHD_Daemon* daemon_ = nullptr;
};

}  // namespace

absl::StatusOr<std::unique_ptr<HttpServer>> HttpServer::Start(Options options, Handler handler) {
  auto daemon = std::make_unique<Daemon>(std::move(options), std::move(handler));
  RETURN_IF_ERROR(daemon->Run());
  return daemon;
}

}  // namespace millrace
