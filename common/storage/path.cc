#include "common/storage/path.h"

#include <absl/strings/ascii.h>
#include <pwd.h>
#include <unistd.h>

#include <algorithm>
#include <filesystem>

#include "common/storage/environment.h"

namespace millrace {
namespace {

// Drops empty and "." steps. A local ".." must stay, since the step before it may be a link.
std::string Tidy(std::string_view path, bool follow_parents) {
  std::string tidy;
  for (const auto& step : std::filesystem::path(path).relative_path()) {
    if (step == ".." && follow_parents) {
      tidy.resize(tidy.empty() ? 0 : tidy.rfind('/'));
    } else if (!step.empty() && step != ".") {
      tidy += "/" + step.string();
    }
  }
  return tidy.empty() ? "/" : tidy;
}

absl::StatusOr<std::string> QualifyUrl(std::string_view url) {
  const PathParts parts = SplitPath(url);
  const std::string scheme = absl::AsciiStrToLower(std::string(parts.scheme));
  // A secret key may hold a slash, which puts the @ in the path.
  if (parts.authority.find('@') != url.npos ||
      (scheme.starts_with("s3") && parts.authority.find(':') != url.npos)) {
    return Invalid(
        "a {}:// URL must not hold a user, a key or an endpoint; set those in the environment",
        scheme);
  }
  if (scheme != "file") {
    return fmt::format("{}://{}{}", scheme, parts.authority, Tidy(parts.path, true));
  }
  if (!parts.authority.empty() && parts.authority != "localhost") {
    return Invalid("{} names a host; a local path has three slashes, as in file:///data", url);
  }
  return Tidy(parts.path, false);
}

}  // namespace

PathParts SplitPath(std::string_view path) {
  const size_t colon = path.find("://");
  if (colon == 0 || colon == path.npos ||
      !std::ranges::all_of(path.substr(0, colon), absl::ascii_isalnum)) {
    return {.path = path};
  }
  const std::string_view rest = path.substr(colon + 3);
  const size_t slash = std::min(rest.find('/'), rest.size());
  return {path.substr(0, colon), rest.substr(0, slash), rest.substr(slash)};
}

absl::StatusOr<std::string> QualifyPath(std::string_view typed, std::string_view default_fs) {
  if (typed.empty()) return Invalid("a path is empty");
  if (typed.find('\0') != typed.npos) return Invalid("a path holds a NUL byte");
  const PathParts base = SplitPath(default_fs);
  if (const PathParts url = SplitPath(typed); !url.scheme.empty()) {
    if (!url.authority.empty() || url.scheme != base.scheme) return QualifyUrl(typed);
    return QualifyUrl(fmt::format("{}://{}{}", url.scheme, base.authority, url.path));
  }
  for (const std::string_view start : {"file:/", "hdfs:/"}) {  // Hadoop's short form.
    if (typed.starts_with(start)) {
      return QualifyPath(fmt::format("{}//{}", start, typed.substr(start.size())), default_fs);
    }
  }

  if (!default_fs.empty() && base.scheme.empty()) {
    return Invalid("--default-fs must be a URL such as hdfs://namenode:9000, not {}", default_fs);
  }
  if (default_fs.empty() || base.scheme == "file") {
    std::error_code error;
    const std::string absolute = std::filesystem::absolute(typed, error);
    if (error) return Invalid("cannot find the working folder: {}", error.message());
    return Tidy(absolute, false);
  }
  std::string start(typed.starts_with('/') ? "/" : base.path);
  if (!typed.starts_with('/') && start.size() <= 1 && base.scheme.ends_with("hdfs")) {
    start = "/user/" + HadoopUser();
  }
  return QualifyUrl(fmt::format("{}://{}{}/{}", base.scheme, base.authority, start, typed));
}

std::string JoinPath(std::string_view folder, std::string_view name) {
  return fmt::format("{}{}{}", folder, folder.ends_with('/') ? "" : "/", name);
}

std::string_view BaseName(std::string_view path) {
  path = SplitPath(path).path;
  return path.substr(path.rfind('/') + 1);
}

std::string ParentOf(std::string_view path) {
  path.remove_suffix(BaseName(path).size());
  if (SplitPath(path).path.size() > 1) path.remove_suffix(1);
  return std::string(path);
}

std::string HadoopUser() {
  if (std::string name = StorageVariable("HADOOP_USER_NAME"); !name.empty()) return name;
  passwd entry;
  passwd* found = nullptr;
  char buffer[4096];
  getpwuid_r(geteuid(), &entry, buffer, sizeof buffer, &found);
  return found != nullptr ? found->pw_name : "millrace";
}

}  // namespace millrace
