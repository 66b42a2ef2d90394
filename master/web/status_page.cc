#include "master/web/status_page.h"

#include <absl/strings/strip.h>
#include <glog/logging.h>

#include <algorithm>

#include "common/crypto.h"
#include "master/web/api.h"
#include "master/web/assets.h"
#include "master/web/metrics.h"

namespace millrace {
namespace {

using Request = HttpServer::Request;
using Response = HttpServer::Response;

constexpr int kCookieSeconds = 30 * 24 * 3600;

Response Text(int status, std::string body) {
  return {.status = status,
          .headers = {{"Content-Type", "text/plain; charset=utf-8"}},
          .body = std::move(body)};
}

const char* ContentType(std::string_view name) {
  if (name.ends_with(".js")) return "text/javascript; charset=utf-8";
  if (name.ends_with(".css")) return "text/css; charset=utf-8";
  if (name.ends_with(".svg")) return "image/svg+xml";
  return "text/html; charset=utf-8";
}

Response ServeAsset(std::string_view name, int status = 200) {
  const std::span<const Asset> assets = Assets();
  const auto asset = std::ranges::find(assets, name, &Asset::name);
  if (asset == assets.end()) return Text(404, "There is no such page.\n");
  return {.status = status,
          .headers = {{"Content-Type", ContentType(name)}},
          .body = std::string(asset->content)};
}

}  // namespace

absl::StatusOr<std::unique_ptr<StatusPage>> StatusPage::Start(Options options,
                                                              const ClusterView& view) {
  CHECK(!options.view_token.empty());
  Address address = options.address;
  std::unique_ptr<StatusPage> page(new StatusPage(std::move(options), view));
  ASSIGN_OR_RETURN(page->server_,
                   HttpServer::Start({.host = address.host,
                                      .port = address.port,
                                      .max_body_size = 0,
                                      .block_size = 32 << 10,
                                      .idle_timeout = absl::Seconds(30)},
                                     std::bind_front(&StatusPage::Answer, page.get())));
  address.port = page->port();
  if (address.IsWildcard()) address.host = HostName();
  std::string& url = page->options_.public_url;
  url = url.empty() ? "http://" + address.ToString() : std::string(absl::StripSuffix(url, "/"));
  return page;
}

StatusPage::StatusPage(Options options, const ClusterView& view)
    : options_(std::move(options)),
      view_(view),
      cookie_name_("millrace-" + Sha256(options_.view_token).substr(0, 8)) {}

std::string StatusPage::ClusterUrl() const {
  return fmt::format("{}/?token={}", options_.public_url, options_.view_token);
}

std::string StatusPage::JobUrl(const std::string& job_id) const {
  return fmt::format("{}/jobs/{}?token={}", options_.public_url, job_id, options_.view_token);
}

Response StatusPage::Answer(const Request& request) const {
  Response response = Route(request);
  response.headers.insert(
      response.headers.end(),
      {{"Cache-Control", "no-store"},
       {"Content-Security-Policy", "default-src 'self'; base-uri 'none'; frame-ancestors 'none'"},
       {"Referrer-Policy", "no-referrer"},
       {"X-Content-Type-Options", "nosniff"}});
  if (TokensMatch(request.query["token"], options_.view_token)) {
    response.headers.emplace_back(
        "Set-Cookie",
        fmt::format("{}={}; Path=/; Max-Age={}; HttpOnly; SameSite=Lax{}", cookie_name_,
                    options_.view_token, kCookieSeconds,
                    request.headers["x-forwarded-proto"] == "https" ? "; Secure" : ""));
  }
  return response;
}

Response StatusPage::Route(const Request& request) const {
  const std::string_view path = request.path;
  if (request.method != "GET" && request.method != "HEAD") {
    Response refusal = Text(405, "The status page only reads.\n");
    refusal.headers.emplace_back("Allow", "GET, HEAD");
    return refusal;
  }

  // These say nothing of any job or worker.
  if (path == "/healthz") return Text(200, "ok\n");
  if (path == "/metrics") {
    return {.headers = {{"Content-Type", "text/plain; version=0.0.4; charset=utf-8"}},
            .body = FormatMetrics(view_.Cluster())};
  }
  if (constexpr std::string_view kAssets = "/assets/"; path.starts_with(kAssets)) {
    return ServeAsset(path.substr(kAssets.size()));
  }

  const bool api = path.starts_with("/api/");
  if (!ShowsToken(request)) {
    if (!api) return ServeAsset("locked.html", 403);
    return ApiError(absl::PermissionDeniedError(
        "this needs the view token that `mr-ctl url` prints, as ?token= or as a bearer token"));
  }
  if (api) return AnswerApi(request, view_, options_.view_token);
  return ServeAsset(path == "/" || path.starts_with("/jobs/") ? "index.html" : "");
}

bool StatusPage::ShowsToken(const Request& request) const {
  const std::string& token = options_.view_token;
  return TokensMatch(request.query["token"], token) ||
         TokensMatch(request.cookies[cookie_name_], token) ||
         TokensMatch(request.headers["authorization"], "Bearer " + token);
}

}  // namespace millrace
