#include "common/http/client.h"

#include <absl/strings/ascii.h>
#include <sys/socket.h>

#include <algorithm>
#include <chrono>
#include <optional>

#include "common/http/libcurl.h"

namespace millrace {
namespace {

constexpr long kBufferSize = 256 << 10;  // Few system calls, yet it stays in the cache.
constexpr long kMaxIdleConnections = 64;
constexpr size_t kMaxKeptBody = 256 << 20;
constexpr int kStallCheckMs = 100;

// Only for use once a call has started, which shows that it loads.
const Libcurl& Curl() { return *LoadLibcurl(); }

// libcurl's own sockets would leak into child processes.
curl_socket_t OpenSocket(void*, curlsocktype, curl_sockaddr* address) {
  return socket(address->family, address->socktype | SOCK_CLOEXEC, address->protocol);
}

// The scheme, host and port. The rest may hold a token, so it stays out of messages.
std::string_view OriginOf(std::string_view url) {
  return url.substr(0, url.find_first_of("/?", url.find("//") + 2));
}

std::string Trimmed(std::string text) {
  absl::StripAsciiWhitespace(&text);
  return text;
}

}  // namespace

class HttpClient::Call final : public HttpCall {
 public:
  Call(HttpClient& client, HttpRequest request)
      : client_(client),
        request_(std::move(request)),
        unsent_(request_.body),
        body_ended_(!request_.streams_body) {
    if (!LoadLibcurl().ok()) {
      outcome_ = LoadLibcurl().status();
      return;
    }
    easy_ = Curl().easy_init();
    SetConnection();
    SetTrust();
    SetMessage();
    Curl().multi_add_handle(client_.multi_, easy_);
    client_.running_.push_back(this);
  }

  ~Call() override { End(absl::CancelledError()); }

  bool done() const override { return outcome_.has_value(); }

  bool Send(std::string_view bytes) override {
    unsent_ = bytes;
    while (!done() && !unsent_.empty()) client_.Poll();
    return !done();
  }

  absl::StatusOr<HttpResponse> Wait() override {
    body_ended_ = true;
    while (!done()) client_.Poll();
    RETURN_IF_ERROR(*outcome_);
    return std::move(response_);
  }

  void PauseReceiving() override {
    if (!std::exchange(paused_, true)) Curl().easy_pause(easy_, CURLPAUSE_RECV);
  }

  void Resume() {
    if (std::exchange(paused_, false)) Curl().easy_pause(easy_, CURLPAUSE_CONT);
  }

  bool TakeMoved() { return std::exchange(moved_, false); }

  void CountWait(absl::Duration wait) {
    stalled_for_ += wait;
    if (stalled_for_ < request_.stall_timeout) return;
    End(Unavailable("{}: no answer for {}", OriginOf(request_.url),
                    absl::FormatDuration(request_.stall_timeout)));
  }

  void Finish(CURLcode code) {
    if (!refusal_.ok() || code == CURLE_OK) return End(refusal_);
    const bool untrusted =
        code == CURLE_PEER_FAILED_VERIFICATION || code == CURLE_SSL_CACERT_BADFILE;
    End({untrusted ? absl::StatusCode::kUnauthenticated : absl::StatusCode::kUnavailable,
         fmt::format("{}: {}", OriginOf(request_.url),
                     error_[0] != '\0' ? error_ : Curl().easy_strerror(code))});
  }

 private:
  void Set(CURLoption option, auto value) { Curl().easy_setopt(easy_, option, value); }

  void SetConnection() {
    Set(CURLOPT_URL, request_.url.c_str());
    Set(CURLOPT_PROTOCOLS_STR, "http,https");
    Set(CURLOPT_HTTP_VERSION, long{CURL_HTTP_VERSION_1_1});
    Set(CURLOPT_PATH_AS_IS, 1L);
    Set(CURLOPT_PRIVATE, this);
    Set(CURLOPT_NOSIGNAL, 1L);
    Set(CURLOPT_ERRORBUFFER, error_);
    Set(CURLOPT_OPENSOCKETFUNCTION, &OpenSocket);
    Set(CURLOPT_BUFFERSIZE, kBufferSize);
    Set(CURLOPT_CONNECTTIMEOUT_MS, long{absl::ToInt64Milliseconds(request_.connect_timeout)});
    if (!request_.use_proxy) Set(CURLOPT_PROXY, "");
  }

  void SetTrust() {
    if (std::string& pinned = request_.pinned_certificate; !pinned.empty()) {
      // As the only authority, it vouches for nobody but the holders of its key.
      curl_blob blob{pinned.data(), pinned.size(), CURL_BLOB_COPY};
      Set(CURLOPT_CAINFO_BLOB, &blob);
      Set(CURLOPT_CAPATH, nullptr);
      Set(CURLOPT_SSL_VERIFYHOST, 0L);
    } else if (!request_.ca_file.empty()) {
      Set(CURLOPT_CAINFO, request_.ca_file.c_str());
      Set(CURLOPT_CAPATH, nullptr);
    }
    if (const HttpRequest::AwsSigner& aws = request_.aws; !aws.key_id.empty()) {
      Set(CURLOPT_AWS_SIGV4, fmt::format("aws:amz:{}:s3", aws.region).c_str());
      Set(CURLOPT_USERNAME, aws.key_id.c_str());
      Set(CURLOPT_PASSWORD, aws.secret.c_str());
    }
  }

  void SetMessage() {
    if (request_.method == "HEAD") Set(CURLOPT_NOBODY, 1L);
    if (request_.method == "PUT" || request_.method == "POST") {
      Set(CURLOPT_UPLOAD, 1L);
      Set(CURLOPT_UPLOAD_BUFFERSIZE, kBufferSize);
      Set(CURLOPT_EXPECT_100_TIMEOUT_MS, 0L);
      if (!request_.streams_body) Set(CURLOPT_INFILESIZE_LARGE, curl_off_t(unsent_.size()));
    }
    Set(CURLOPT_CUSTOMREQUEST, request_.method.c_str());
    for (const std::string& header : request_.headers) {
      headers_ = Curl().slist_append(headers_, header.c_str());
    }
    Set(CURLOPT_HTTPHEADER, headers_);
    Set(CURLOPT_SUPPRESS_CONNECT_HEADERS, 1L);
    SetCallback<&Call::OnUpload>(CURLOPT_READFUNCTION, CURLOPT_READDATA);
    SetCallback<&Call::OnHeader>(CURLOPT_HEADERFUNCTION, CURLOPT_HEADERDATA);
    SetCallback<&Call::OnBody>(CURLOPT_WRITEFUNCTION, CURLOPT_WRITEDATA);
  }

  template <size_t (Call::*kMethod)(char*, size_t)>
  void SetCallback(CURLoption function, CURLoption argument) {
    Set(argument, this);
    Set(
        function, +[](char* bytes, size_t, size_t size, void* self) {
          Call& call = *static_cast<Call*>(self);
          call.moved_ = true;
          call.stalled_for_ = absl::ZeroDuration();
          return (call.*kMethod)(bytes, size);
        });
  }

  size_t OnUpload(char* buffer, size_t size) {
    paused_ = unsent_.empty() && !body_ended_;
    if (paused_) return CURL_READFUNC_PAUSE;
    size = unsent_.copy(buffer, size);
    unsent_.remove_prefix(size);
    return size;
  }

  size_t OnHeader(char* bytes, size_t size) {
    const std::string line = Trimmed({bytes, size});
    if (line.empty()) {
      long code = 0;
      Curl().easy_getinfo(easy_, CURLINFO_RESPONSE_CODE, &code);
      response_.code = code;
      if (response_.ok() && request_.accept) refusal_ = request_.accept(response_);
    } else if (const size_t colon = line.find(':'); colon != std::string::npos) {
      response_.headers[absl::AsciiStrToLower(line.substr(0, colon))] =
          Trimmed(line.substr(colon + 1));
    }
    return refusal_.ok() ? size : 0;
  }

  size_t OnBody(char* bytes, size_t size) {
    if (response_.ok() && request_.receive) {
      refusal_ = request_.receive({bytes, size});
    } else if (response_.body.append(bytes, size).size() > kMaxKeptBody) {
      refusal_ = Invalid("{}: the answer is over {} bytes", OriginOf(request_.url), kMaxKeptBody);
    }
    return refusal_.ok() ? size : 0;
  }

  void End(absl::Status outcome) {
    if (done()) return;
    outcome_ = std::move(outcome);
    std::erase(client_.running_, this);
    Curl().multi_remove_handle(client_.multi_, easy_);
    Curl().easy_cleanup(easy_);
    Curl().slist_free_all(headers_);
  }

  HttpClient& client_;
  HttpRequest request_;
  CURL* easy_ = nullptr;
  curl_slist* headers_ = nullptr;
  char error_[CURL_ERROR_SIZE] = "";

  std::string_view unsent_;
  bool body_ended_;
  bool paused_ = false;
  bool moved_ = false;
  absl::Duration stalled_for_;

  HttpResponse response_;
  absl::Status refusal_;  // From a callback.
  std::optional<absl::Status> outcome_;
};

HttpClient::HttpClient() = default;

HttpClient::~HttpClient() {
  if (multi_ != nullptr) Curl().multi_cleanup(multi_);
}

std::unique_ptr<HttpCall> HttpClient::Start(HttpRequest request) {
  if (multi_ == nullptr && LoadLibcurl().ok()) {
    multi_ = Curl().multi_init();
    Curl().multi_setopt(multi_, CURLMOPT_MAXCONNECTS, kMaxIdleConnections);
  }
  return std::make_unique<Call>(*this, std::move(request));
}

void HttpClient::Poll() {
  for (Call* call : running_) call->Resume();
  const size_t calls = running_.size();
  while (calls > 0 && running_.size() == calls && !RunCalls()) {
    const auto start = std::chrono::steady_clock::now();
    Curl().multi_poll(multi_, nullptr, 0, kStallCheckMs, nullptr);
    // A process that was stopped for a while must not blame its peers.
    const absl::Duration wait = std::min(absl::FromChrono(std::chrono::steady_clock::now() - start),
                                         absl::Milliseconds(2 * kStallCheckMs));
    for (Call* call : std::vector(running_)) call->CountWait(wait);
  }
}

// Does what can be done without waiting. Returns whether any call moved or ended.
bool HttpClient::RunCalls() {
  int ignored = 0;
  Curl().multi_perform(multi_, &ignored);
  bool moved = false;
  for (Call* call : running_) moved |= call->TakeMoved();
  while (const CURLMsg* ended = Curl().multi_info_read(multi_, &ignored)) {
    Call* call = nullptr;
    Curl().easy_getinfo(ended->easy_handle, CURLINFO_PRIVATE, &call);
    call->Finish(ended->data.result);
    moved = true;
  }
  return moved;
}

std::string HttpResponse::Header(const std::string& name) const {
  const auto found = headers.find(name);
  return found == headers.end() ? "" : found->second;
}

std::string PercentEncode(std::string_view text, std::string_view keep) {
  constexpr std::string_view kUnreserved = "-._~";
  std::string encoded;
  for (const char c : text) {
    if (absl::ascii_isalnum(c) || kUnreserved.find(c) != kUnreserved.npos ||
        keep.find(c) != keep.npos) {
      encoded += c;
    } else {
      encoded += fmt::format("%{:02X}", static_cast<unsigned char>(c));
    }
  }
  return encoded;
}

}  // namespace millrace
