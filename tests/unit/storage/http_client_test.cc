#include <absl/synchronization/notification.h>
#include <gmock/gmock.h>

#include "common/credentials.h"
#include "common/http/client.h"
#include "common/http/server.h"
#include "tests/unit/storage/folder.h"

namespace millrace {
namespace {

using ::testing::HasSubstr;

std::string UrlOf(const HttpServer& server, std::string_view scheme = "http") {
  return fmt::format("{}://127.0.0.1:{}/", scheme, server.port());
}

HttpServer::Response Echo(const HttpServer::Request& request) {
  return {.status = request.path == "/missing" ? 404 : 200,
          .headers = {{"X-Method", request.method}},
          .body = request.path + request.body};
}

TEST(HttpClientTest, SendsWholeAndStreamedBodies) {
  const auto server = Must(HttpServer::Start({.max_body_size = 8 << 20}, Echo));
  const std::string large(3 << 20, 'x');
  HttpClient client;
  const HttpResponse whole =
      Must(client.Fetch({.method = "POST", .url = UrlOf(*server), .body = large}));
  EXPECT_EQ(whole.Header("x-method"), "POST");
  EXPECT_TRUE(whole.body == "/" + large);

  const auto call = client.Start({.method = "PUT", .url = UrlOf(*server), .streams_body = true});
  EXPECT_TRUE(call->Send("a") && call->Send("") && call->Send(large) && call->Send("z"));
  EXPECT_TRUE(Must(call->Wait()).body == "/a" + large + "z");
}

TEST(HttpClientTest, CallbacksSeeOnlySuccessAndMayRefuse) {
  const auto server = Must(HttpServer::Start({}, Echo));
  HttpClient client;
  const auto refuse = [](std::string_view bytes) { return Invalid("got {}", bytes); };
  const HttpResponse missing =
      Must(client.Fetch({.url = UrlOf(*server) + "missing", .receive = refuse}));
  EXPECT_EQ(missing.code, 404);
  EXPECT_EQ(missing.body, "/missing");
  const std::string url = UrlOf(*server) + PercentEncode("a +%月");
  EXPECT_EQ(client.Fetch({.url = url, .receive = refuse}).status(), Invalid("got /a +%月"));
}

TEST(HttpClientTest, OneStalledCallHoldsUpNoOther) {
  absl::Notification over;
  const auto server = Must(HttpServer::Start({}, [&](const HttpServer::Request& request) {
    if (request.path == "/stall") over.WaitForNotification();
    return Echo(request);
  }));
  HttpClient client;
  const auto patient = client.Start({.url = UrlOf(*server) + "stall"});
  const auto hasty = client.Start(
      {.url = UrlOf(*server) + "stall?token=secret", .stall_timeout = absl::Milliseconds(100)});
  EXPECT_OK(client.Fetch({.url = UrlOf(*server)}).status());
  const absl::Status stalled = hasty->Wait().status();
  EXPECT_TRUE(absl::IsUnavailable(stalled));
  EXPECT_THAT(Message(stalled), testing::Not(HasSubstr("secret")));
  EXPECT_FALSE(patient->done());
  over.Notify();
  EXPECT_EQ(Must(patient->Wait()).body, "/stall");
}

TEST(HttpClientTest, ACutBodyIsAnError) {
  const auto server = Must(HttpServer::Start({}, [](const HttpServer::Request&) {
    return HttpServer::Response{
        .pull = [sent = false](std::span<char>) mutable -> absl::StatusOr<size_t> {
          if (std::exchange(sent, true)) return Unavailable("cut");
          return 1;
        }};
  }));
  EXPECT_TRUE(absl::IsUnavailable(HttpClient().Fetch({.url = UrlOf(*server)}).status()));
}

TEST(HttpClientTest, TrustsOnlyThePinnedCertificate) {
  const TestFolder folder;
  const Credentials ours = Must(ReadOrCreateCredentials(folder / "ours"));
  const Credentials theirs = Must(ReadOrCreateCredentials(folder / "theirs"));
  const auto server = Must(
      HttpServer::Start({.certificate = ours.certificate, .private_key = ours.private_key}, Echo));
  HttpClient client;
  const auto fetch = [&](const std::string& pinned) {
    return client.Fetch({.url = UrlOf(*server, "https"), .pinned_certificate = pinned}).status();
  };
  EXPECT_OK(fetch(ours.certificate));
  EXPECT_TRUE(absl::IsUnauthenticated(fetch(theirs.certificate)));
  EXPECT_TRUE(absl::IsUnauthenticated(fetch("")));
}

}  // namespace
}  // namespace millrace
