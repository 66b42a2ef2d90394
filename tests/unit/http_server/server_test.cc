#include "common/http/server.h"

#include <absl/synchronization/notification.h>
#include <curl/curl.h>
#include <gmock/gmock.h>

#include <algorithm>
#include <thread>

#include "tests/support/status.h"

namespace millrace {
namespace {

using Request = HttpServer::Request;
using Response = HttpServer::Response;
using testing::HasSubstr;

// libcurl itself, so that the tests see what any client would.
class Curl {
 public:
  explicit Curl(const HttpServer& server) : port_(server.port()) {
    Set(CURLOPT_PROXY, "");
    Set(CURLOPT_WRITEDATA, &body);
    Set(
        CURLOPT_WRITEFUNCTION, +[](char* data, size_t, size_t size, std::string* out) {
          out->append(data, size);
          return size;
        });
  }
  ~Curl() { curl_easy_cleanup(curl_); }

  template <class T>
  void Set(CURLoption option, T value) {
    curl_easy_setopt(curl_, option, value);
  }
  CURLcode Fetch(std::string_view target) {
    body.clear();
    Set(CURLOPT_URL, fmt::format("http://127.0.0.1:{}{}", port_, target).c_str());
    return curl_easy_perform(curl_);
  }
  long Info(CURLINFO what) {
    long value = 0;
    curl_easy_getinfo(curl_, what, &value);
    return value;
  }

  std::string body;

 private:
  int port_;
  CURL* curl_ = curl_easy_init();
};

Response Echo(const Request& request) {
  return {.status = 201,
          .body = fmt::format("{} {} q={} agent={} c={} body={}", request.method, request.path,
                              request.query["q"], request.headers["user-agent"],
                              request.cookies["c"], request.body)};
}

// Gives `size` bytes, and then `last`.
HttpServer::Pull Letters(size_t size, const absl::StatusOr<size_t>& last = 0) {
  return [=](std::span<char> buffer) mutable -> absl::StatusOr<size_t> {
    if (size == 0) return last;
    const size_t count = std::min(size, buffer.size());
    std::fill_n(buffer.data(), count, 'x');
    size -= count;
    return count;
  };
}

std::unique_ptr<HttpServer> Serve(const Response& response) {
  return Must(HttpServer::Start({}, [=](const Request&) { return response; }));
}

TEST(HttpServer, HandsOverTheWholeRequestAndKeepsTheConnection) {
  const auto server = Must(HttpServer::Start({}, Echo));
  Curl curl(*server);
  curl.Set(CURLOPT_USERAGENT, "test");
  curl.Set(CURLOPT_COOKIE, "b=1; c=2");
  curl.Set(CURLOPT_POSTFIELDS, "hello");
  ASSERT_EQ(curl.Fetch("/a%20b?bare&q=%26"), CURLE_OK);
  EXPECT_EQ(curl.body, "POST /a b q=& agent=test c=2 body=hello");
  EXPECT_EQ(curl.Info(CURLINFO_RESPONSE_CODE), 201);

  ASSERT_EQ(curl.Fetch("/again"), CURLE_OK);
  EXPECT_EQ(curl.Info(CURLINFO_NUM_CONNECTS), 0);
}

TEST(HttpServer, RefusesALongBody) {
  const auto server = Must(HttpServer::Start({.max_body_size = 4}, Echo));
  Curl curl(*server);
  curl.Set(CURLOPT_POSTFIELDS, "hello");
  ASSERT_EQ(curl.Fetch("/"), CURLE_OK);
  EXPECT_EQ(curl.Info(CURLINFO_RESPONSE_CODE), 413);
}

TEST(HttpServer, StreamsBodiesOfKnownAndUnknownLength) {
  for (const size_t size : {0, 1, 3'000'001}) {
    for (const std::optional<uint64_t> length : {std::optional<uint64_t>(size), {}}) {
      const auto server = Serve({.pull = Letters(size), .length = length});
      Curl curl(*server);
      ASSERT_EQ(curl.Fetch("/"), CURLE_OK);
      EXPECT_TRUE(curl.body == std::string(size, 'x')) << size;
    }
  }
}

TEST(HttpServer, ABrokenBodyNeverLooksWhole) {
  for (const Response& response : {Response{.pull = Letters(10, Unavailable("bad disk"))},
                                   Response{.pull = Letters(10), .length = 11}}) {
    const auto server = Serve(response);
    EXPECT_NE(Curl(*server).Fetch("/"), CURLE_OK);
  }
}

TEST(HttpServer, StopsInMidResponse) {
  absl::Notification started;
  auto server = Must(HttpServer::Start({}, [&](const Request&) {
    started.Notify();
    return Response{.pull = Letters(SIZE_MAX)};
  }));
  Curl curl(*server);
  curl.Set(CURLOPT_MAX_RECV_SPEED_LARGE, curl_off_t{50'000'000});
  const std::jthread stopper([&] {
    started.WaitForNotification();
    server.reset();
  });
  EXPECT_NE(curl.Fetch("/"), CURLE_OK);
}

TEST(HttpServer, SaysWhyItCannotStart) {
  const auto first = Serve({});
  const absl::Status taken = HttpServer::Start({.port = first->port()}, Echo).status();
  EXPECT_TRUE(absl::IsAlreadyExists(taken));
  EXPECT_THAT(Message(taken), HasSubstr(fmt::format("127.0.0.1:{}", first->port())));

  EXPECT_THAT(Message(HttpServer::Start({.certificate = "?", .private_key = "?"}, Echo).status()),
              HasSubstr("certificate"));
}

}  // namespace
}  // namespace millrace
