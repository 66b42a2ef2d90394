#include "common/storage/hdfs/webhdfs.h"

#include "common/storage/environment.h"
#include "common/storage/hdfs/answers.h"
#include "common/storage/path.h"

namespace millrace {
namespace {

constexpr char kAddressHint[] =
    "Millrace needs the NameNode's HTTP port, which is 9870, or 50070 in Hadoop 2; for hdfs:// set "
    "it with MR_HDFS_HTTP=HOST:PORT or in HADOOP_CONF_DIR";

// Nearly every failure comes as 403, so only the exception's name tells them apart.
absl::StatusCode CodeOf(const std::string& exception, const HttpResponse& response) {
  using enum absl::StatusCode;
  constexpr std::pair<std::string_view, absl::StatusCode> kCodes[] = {
      {"FileNotFoundException", kNotFound},
      {"FileAlreadyExistsException", kAlreadyExists},
      {"AccessControlException", kPermissionDenied},
      {"StandbyException", kUnavailable},
      {"ObserverRetryOnActiveException", kUnavailable},
      {"RetriableException", kUnavailable},
      {"SafeModeException", kUnavailable},
      {"AlreadyBeingCreatedException", kUnavailable},
      {"RecoveryInProgressException", kUnavailable},
      {"BlockMissingException", kUnavailable},
      {"ConnectException", kUnavailable},
      {"EOFException", kUnavailable},
      {"SocketTimeoutException", kUnavailable},
      {"IOException", kUnavailable},
  };
  for (const auto& [name, code] : kCodes) {
    if (name == exception) return code;
  }
  return IsPassing(response) ? kUnavailable : kInvalidArgument;
}

}  // namespace

WebHdfs::WebHdfs(std::vector<std::string> name_nodes)
    : name_nodes_(std::move(name_nodes)),
      user_(HadoopUser()),
      ca_file_(StorageVariable("MR_HDFS_CA_FILE")) {}

absl::StatusOr<HttpResponse> WebHdfs::Ask(const std::string& method, const std::string& path,
                                          const std::string& query) {
  return remote_.Retrying([&] { return AskEach(method, path, query); });
}

absl::StatusOr<HttpResponse> WebHdfs::AskEach(const std::string& method, const std::string& path,
                                              const std::string& query) {
  absl::Status failure;
  const size_t first = active_;
  for (size_t i = 0; i < name_nodes_.size(); ++i) {
    const size_t node = (first + i) % name_nodes_.size();
    absl::StatusOr<HttpResponse> response = remote_.Fetch(
        RequestTo(method, fmt::format("{}/webhdfs/v1{}?{}&user.name={}", name_nodes_[node],
                                      EscapedHdfsPath(path), query, PercentEncode(user_))));
    if (absl::IsUnauthenticated(response.status())) {
      return Invalid("{}: {}; name the authority to trust in MR_HDFS_CA_FILE", path,
                     Message(response.status()));
    }
    if (!response.ok()) {
      failure = remote_.has_answered()
                    ? About(path, response.status())
                    : Unavailable("{}: {}. {}", path, Message(response.status()), kAddressHint);
    } else {
      failure =
          response->ok() || response->code == 307 ? absl::OkStatus() : Explain(path, *response);
    }
    if (absl::IsUnavailable(failure)) continue;
    active_ = node;
    RETURN_IF_ERROR(failure);
    return response;
  }
  return failure;
}

absl::StatusOr<HttpRequest> WebHdfs::DataRequest(const std::string& method, const std::string& path,
                                                 const std::string& query) {
  // A standby redirects a write too, which then fails. So first ask what only the active answers.
  if (method == "PUT" && name_nodes_.size() > 1) {
    absl::Status asked = Ask("GET", path, "op=GETFILESTATUS").status();
    if (absl::IsUnavailable(asked)) return asked;
  }
  ASSIGN_OR_RETURN(const HttpResponse response, Ask(method, path, query + "&noredirect=true"));
  // Servers that predate `noredirect` redirect all the same.
  std::string location = response.Header("location");
  if (location.empty()) {
    ASSIGN_OR_RETURN(location, ParseLocation(path, response.body));
  }
  HttpRequest request = RequestTo(method, location);
  request.headers = {"Content-Type: application/octet-stream"};
  return request;
}

HttpRequest WebHdfs::RequestTo(const std::string& method, std::string url) const {
  return {.method = method, .url = std::move(url), .ca_file = ca_file_};
}

absl::Status WebHdfs::Explain(const std::string& path, const HttpResponse& response) {
  if (response.Header("www-authenticate").starts_with("Negotiate")) {
    return Invalid(
        "{}: this HDFS asks for Kerberos, which Millrace does not support; copy the data to other "
        "storage with Hadoop's own client",
        path);
  }
  const auto [exception, message] = ParseException(response.body);
  const absl::StatusCode code = CodeOf(exception, response);
  if (exception.empty()) {
    return {code, fmt::format("{}: the server answered with HTTP {}{}{}", path, response.code,
                              IsPassing(response) ? "" : ", and not as WebHDFS does. ",
                              IsPassing(response) ? "" : kAddressHint)};
  }
  return {code, fmt::format("{}: {}{}", path, message.empty() ? exception : message,
                            code == absl::StatusCode::kPermissionDenied
                                ? "; HADOOP_USER_NAME sets the user"
                                : "")};
}

std::string EscapedHdfsPath(std::string_view url) {
  return PercentEncode(SplitPath(url).path, "/");
}

}  // namespace millrace
