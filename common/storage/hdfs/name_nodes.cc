#include "common/storage/hdfs/name_nodes.h"

#include <absl/strings/ascii.h>
#include <absl/strings/str_split.h>

#include <algorithm>

#include "common/storage/environment.h"
#include "common/storage/hdfs/configuration.h"
#include "common/storage/path.h"

namespace millrace {
namespace {

struct HostAndPort {
  explicit HostAndPort(const std::string& address) : host(address) {
    const size_t colon = address.rfind(':');
    if (colon == address.npos || address.ends_with(']')) return;
    host = address.substr(0, colon);
    port = address.substr(colon + 1);
  }

  std::string host;
  std::string port;
};

std::vector<std::string> CommaList(const std::string& text) {
  std::vector<std::string> items =
      absl::StrSplit(text, absl::ByAnyChar(", \t\n"), absl::SkipEmpty());
  return items;
}

class Finder {
 public:
  Finder(HadoopConfiguration configuration, std::string_view scheme)
      : configuration_(std::move(configuration)),
        secure_(scheme == "swebhdfs" ||
                (scheme == "hdfs" && configuration_.Get("dfs.http.policy") == "HTTPS_ONLY")) {}

  std::string DefaultAuthority() const {
    std::string url = configuration_.Get("fs.defaultFS");
    if (url.empty()) url = configuration_.Get("fs.default.name");
    const PathParts parts = SplitPath(url);
    return parts.scheme.ends_with("hdfs") ? std::string(parts.authority) : "";
  }

  // `address` may leave out the host, the port or both.
  std::string Url(const std::string& address, const std::string& usual_host) const {
    if (IsUrl(address)) return address.substr(0, address.find_last_not_of('/') + 1);
    HostAndPort found(std::ranges::all_of(address, absl::ascii_isdigit) ? ":" + address : address);
    if (found.host.empty() || found.host == "0.0.0.0") found.host = usual_host;
    if (found.port.empty()) found.port = secure_ ? "9871" : "9870";
    return fmt::format("{}://{}:{}", secure_ ? "https" : "http", found.host, found.port);
  }

  std::vector<std::string> Configured(const std::string& authority) const {
    const std::string host = HostAndPort(authority).host;
    std::vector<std::string> urls;
    for (const std::string& node : NodesOf(host)) urls.push_back(UrlOfNode(node));
    if (!urls.empty()) return urls;

    // One NameNode of some name service, by its own address.
    for (const std::string& service : CommaList(configuration_.Get("dfs.nameservices"))) {
      for (const std::string& node : NodesOf(service)) {
        if (RpcAddress(node) == authority) return {UrlOfNode(node)};
      }
    }
    // The configured host belongs to the default file system only.
    const bool is_default = host == HostAndPort(DefaultAuthority()).host;
    return {Url(is_default ? HttpAddress("") : HostAndPort(HttpAddress("")).port, host)};
  }

 private:
  // A node is the ending of the keys that describe it, such as ".cluster.nn1".
  std::vector<std::string> NodesOf(const std::string& service) const {
    std::vector<std::string> nodes;
    for (const std::string& id : CommaList(configuration_.Get("dfs.ha.namenodes." + service))) {
      nodes.push_back(fmt::format(".{}.{}", service, id));
    }
    if (nodes.empty() && !RpcAddress("." + service).empty()) nodes.push_back("." + service);
    return nodes;
  }

  std::string UrlOfNode(const std::string& node) const {
    return Url(HttpAddress(node), HostAndPort(RpcAddress(node)).host);
  }

  std::string RpcAddress(const std::string& node) const {
    return configuration_.Get("dfs.namenode.rpc-address" + node);
  }

  std::string HttpAddress(const std::string& node) const {
    return configuration_.Get(
        fmt::format("dfs.namenode.{}-address{}", secure_ ? "https" : "http", node));
  }

  const HadoopConfiguration configuration_;
  const bool secure_;
};

}  // namespace

absl::StatusOr<std::vector<std::string>> FindNameNodes(const std::string& url) {
  const PathParts parts = SplitPath(url);
  std::string authority(parts.authority);
  if (parts.scheme != "hdfs" && !HostAndPort(authority).port.empty()) {
    return std::vector{Finder({}, parts.scheme).Url(authority, "localhost")};
  }

  ASSIGN_OR_RETURN(HadoopConfiguration configuration, HadoopConfiguration::FromEnvironment());
  const Finder finder(std::move(configuration), parts.scheme);
  if (authority.empty()) authority = finder.DefaultAuthority();
  std::vector<std::string> urls;
  if (parts.scheme == "hdfs") {
    const std::string host = authority.empty() ? "localhost" : HostAndPort(authority).host;
    for (const std::string& address : CommaList(StorageVariable("MR_HDFS_HTTP"))) {
      urls.push_back(finder.Url(address, host));
    }
  }
  if (!urls.empty()) return urls;
  if (!authority.empty()) return finder.Configured(authority);
  return Invalid(
      "{} names no NameNode; put one in the URL, or set MR_HDFS_HTTP to its HTTP address, or "
      "HADOOP_CONF_DIR to the folder whose core-site.xml has fs.defaultFS",
      url);
}

}  // namespace millrace
