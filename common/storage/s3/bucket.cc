#include "common/storage/s3/bucket.h"

#include <absl/strings/ascii.h>

#include <algorithm>
#include <charconv>

#include "common/storage/path.h"
#include "common/storage/s3/settings.h"
#include "common/storage/version.h"

namespace millrace {
namespace {

pugi::xml_node Parse(const HttpResponse& response, pugi::xml_document& document) {
  // While S3 works on a slow request it sends blanks, even before the XML declaration.
  const size_t start = std::min(response.body.find('<'), response.body.size());
  if (!document.load_buffer(response.body.data() + start, response.body.size() - start)) return {};
  return document.document_element();
}

bool IsLoopback(std::string_view url) {
  const std::string_view host = SplitPath(url).authority;
  return host.starts_with("127.") || host.starts_with("localhost") || host.starts_with("[::1]");
}

absl::StatusCode CodeOf(std::string_view error, const HttpResponse& response) {
  using enum absl::StatusCode;
  // With 200, it is a failure in mid-answer.
  if (IsPassing(response) || response.ok() || error == "RequestTimeout" ||
      error == "IncompleteBody" || error == "OperationAborted") {
    return kUnavailable;
  }
  if (response.code == 403) return kPermissionDenied;
  return response.code == 404 && error != "NoSuchBucket" ? kNotFound : kInvalidArgument;
}

}  // namespace

absl::StatusOr<HttpRequest> Bucket::Sign(const S3Call& call) {
  ASSIGN_OR_RETURN(S3Settings settings, S3Settings::Load());
  if (const absl::MutexLock lock(&mutex_); !region_.empty()) settings.region = region_;

  // libcurl signs the URL as it stands, so this must be its canonical form.
  std::string url = settings.BucketUrl(name_) + "/" +
                    (call.of_bucket ? "" : PercentEncode(KeyOf(call.path), "/"));
  char separator = '?';
  for (const auto& [name, value] : call.query) {
    url += fmt::format("{}{}={}", std::exchange(separator, '&'), name, PercentEncode(value));
  }
  HttpRequest request{.method = call.method,
                      .url = url,
                      .headers = call.headers,
                      .body = call.body,
                      .ca_file = settings.ca_file,
                      .use_proxy = !IsLoopback(url),
                      .aws = {settings.region, settings.key_id, settings.secret}};
  request.headers.emplace_back("x-amz-content-sha256: UNSIGNED-PAYLOAD");
  if (!settings.session_token.empty()) {
    request.headers.push_back("x-amz-security-token: " + settings.session_token);
  }
  return request;
}

absl::StatusOr<HttpResponse> Bucket::Ask(const S3Call& call) {
  return remote_.Retrying([&]() -> absl::StatusOr<HttpResponse> {
    ASSIGN_OR_RETURN(HttpRequest request, Sign(call));
    absl::StatusOr<HttpResponse> response = remote_.Fetch(std::move(request));
    if (absl::IsUnauthenticated(response.status())) {
      return Invalid("{}: {}; name the authority to trust in AWS_CA_BUNDLE", call.path,
                     Message(response.status()));
    }
    if (!response.ok()) {
      return Unavailable("{}: {}{}", call.path, Message(response.status()),
                         remote_.has_answered() ? "" : "; AWS_ENDPOINT_URL sets the server");
    }
    pugi::xml_document document;
    const bool whole =
        call.answer_root.empty() || Parse(*response, document).name() == call.answer_root;
    if (!response->ok() || !whole) return Explain(call.path, *response);
    return response;
  });
}

absl::StatusOr<pugi::xml_node> Bucket::Ask(const S3Call& call, pugi::xml_document& document) {
  ASSIGN_OR_RETURN(const HttpResponse response, Ask(call));
  return Parse(response, document);
}

absl::Status Bucket::Explain(const std::string& path, const HttpResponse& response) {
  if (LearnRegion(response)) return Unavailable("{} is in another region; set AWS_REGION", path);
  if (response.code == 412) return FileReplaced(path);
  if (response.code == 416) return FileShrank(path);

  // Only the code and the message are shown, since the rest may echo a key or a token.
  pugi::xml_document document;
  const pugi::xml_node error = Parse(response, document);
  const std::string_view name = error.child_value("Code");
  const absl::StatusCode code = CodeOf(name, response);
  std::string message =
      name.empty() ? fmt::format("{}: the server answered with HTTP {}{}", path, response.code,
                                 response.ok() ? ", but not as S3 does" : "")
                   : fmt::format("{}: {} ({})", path, error.child_value("Message"), name);
  if (code == absl::StatusCode::kPermissionDenied) {
    message += S3Settings::Load().value_or(S3Settings()).key_id.empty()
                   ? "; there are no keys: set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY"
                   : "; check AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY";
    message += ", or ~/.aws/credentials, for the master and for each worker";
  }
  return {code, message};
}

// Returns whether the response refuses a request that was meant for another region.
bool Bucket::LearnRegion(const HttpResponse& response) {
  const std::string region = response.Header("x-amz-bucket-region");
  // It becomes part of a host's name.
  if ((response.code != 301 && response.code != 400) || region.empty() ||
      !std::ranges::all_of(region, [](char c) { return absl::ascii_isalnum(c) || c == '-'; }) ||
      region == S3Settings::Load().value_or(S3Settings()).region) {
    return false;
  }
  const absl::MutexLock lock(&mutex_);
  region_ = region;
  return true;
}

std::string KeyOf(std::string_view path) {
  path = SplitPath(path).path;
  return std::string(path.substr(path.empty() ? 0 : 1));
}

std::string KeyIn(pugi::xml_node element) {
  const std::string_view text = element.child_value();
  const std::string_view encoding = element.root().last_child().child_value("EncodingType");
  if (encoding != "url") return std::string(text);
  std::string key;
  for (size_t i = 0; i < text.size(); ++i) {
    unsigned char byte = text[i] == '+' ? ' ' : text[i];
    if (byte == '%' && i + 2 < text.size()) {
      std::from_chars(text.data() + i + 1, text.data() + i + 3, byte, 16);
      i += 2;
    }
    key += static_cast<char>(byte);
  }
  return key;
}

}  // namespace millrace
