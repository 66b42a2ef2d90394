#include "common/storage/hdfs/answers.h"

#include <nlohmann/json.hpp>

#include "common/storage/path.h"
#include "common/storage/version.h"

namespace millrace {
namespace {

using Json = nlohmann::json;

// Keeps the JSON library's exceptions in this file.
template <class T>
absl::StatusOr<T> Parse(const std::string& path, const std::string& json, const auto& read) {
  try {
    return read(Json::parse(json));
  } catch (const Json::exception& error) {
    return Invalid("{}: the server's answer is not WebHDFS's: {}", path, error.what());
  }
}

FileInfo InfoOf(const std::string& path, const Json& status) {
  const std::string name = status.value("pathSuffix", "");
  const std::string type = status.at("type");
  FileInfo info{
      .path = name.empty() ? path : JoinPath(path, name),
      .is_folder = type == "DIRECTORY",
      .is_special = type != "DIRECTORY" && type != "FILE",
      .size = status.at("length"),
      .modified = absl::FromUnixMillis(status.at("modificationTime")),
      .identity = fmt::format("hdfs.{}", status.at("fileId").get<uint64_t>()),
      .block_size = status.at("blockSize"),
      .replicas = status.at("replication"),
      .permissions = static_cast<uint32_t>(strtoul(status.value("permission", "").c_str(), {}, 8)),
      .owner = status.value("owner", ""),
      .group = status.value("group", ""),
  };
  info.version = VersionOf(info);
  return info;
}

}  // namespace

absl::StatusOr<FileInfo> ParseFileStatus(const std::string& path, const std::string& json) {
  return Parse<FileInfo>(path, json,
                         [&](const Json& answer) { return InfoOf(path, answer.at("FileStatus")); });
}

absl::StatusOr<bool> ParseListing(const std::string& path, const std::string& json,
                                  std::vector<FileInfo>& entries) {
  return Parse<bool>(path, json, [&](const Json& answer) {
    const auto page = answer.find("DirectoryListing");
    const Json& listing = page == answer.end() ? answer : page->at("partialListing");
    const Json& statuses = listing.at("FileStatuses").at("FileStatus");
    for (const Json& status : statuses) entries.push_back(InfoOf(path, status));
    return page != answer.end() && page->at("remainingEntries") > 0 && !statuses.empty();
  });
}

absl::StatusOr<std::vector<Block>> ParseBlocks(const std::string& path, const std::string& json) {
  return Parse<std::vector<Block>>(path, json, [](const Json& answer) {
    std::vector<Block> blocks;
    for (const Json& location : answer.at("BlockLocations").at("BlockLocation")) {
      blocks.push_back({.offset = location.at("offset"), .hosts = location.at("hosts")});
    }
    return blocks;
  });
}

absl::StatusOr<std::string> ParseLocation(const std::string& path, const std::string& json) {
  return Parse<std::string>(
      path, json, [](const Json& answer) -> std::string { return answer.at("Location"); });
}

absl::StatusOr<bool> ParseWantsTrash(const std::string& path, const std::string& json) {
  return Parse<bool>(path, json, [](const Json& answer) {
    return answer.at("FsServerDefaults").at("trashInterval") > 0;
  });
}

HdfsException ParseException(const std::string& json) {
  return Parse<HdfsException>("", json,
                              [](const Json& answer) {
                                const Json& exception = answer.at("RemoteException");
                                const Json text = exception.value("message", Json());
                                const std::string message = text.is_string() ? text : "";
                                return HdfsException{exception.at("exception"),
                                                     message.substr(0, message.find('\n'))};
                              })
      .value_or(HdfsException());
}

}  // namespace millrace
