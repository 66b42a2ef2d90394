#include "client/hadoop/bare_paths.h"

#include "common/storage/path.h"

namespace millrace::hadoop {

absl::StatusOr<std::string> Qualify(const std::string& typed, const std::string& default_fs) {
  if (!default_fs.empty() || !IsBare(typed)) return QualifyPath(typed, default_fs);
  return Invalid(
      "`{}' names no file system, and fs.defaultFS is not set; point HADOOP_CONF_DIR at the folder "
      "of your core-site.xml, or set MR_DEFAULT_FS (to file:/// for this machine's disk)",
      typed);
}

bool IsBare(const std::string& typed) {
  return !IsUrl(typed) && !typed.starts_with("file:/") && !typed.starts_with("hdfs:/");
}

std::string AsTyped(const std::string& path, const std::string& typed,
                    const std::string& default_fs) {
  if (!IsBare(typed)) return IsUrl(path) ? path : "file://" + path;
  const std::string home = JoinPath(QualifyPath(".", default_fs).value_or(""), "");
  if (!typed.starts_with('/') && path.starts_with(home)) return path.substr(home.size());
  return std::string(SplitPath(path).path);
}

}  // namespace millrace::hadoop
