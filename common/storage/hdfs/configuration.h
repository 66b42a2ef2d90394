// Hadoop's XML configuration files.
#pragma once

#include <map>
#include <string>

#include "common/status.h"

namespace millrace {

class HadoopConfiguration {
 public:
  // Reads core-site.xml, hdfs-site.xml and mapred-site.xml, if they exist, from $HADOOP_CONF_DIR or
  // else from $HADOOP_HOME/etc/hadoop.
  static absl::StatusOr<HadoopConfiguration> FromEnvironment();

  // Adds the file's properties, and those of the files that it includes. Later ones win.
  absl::Status Read(const std::string& path) { return Read(path, 0); }

  void Set(const std::string& key, const std::string& value) { properties_[key] = value; }

  // With each ${key} in the value replaced. Empty if it is not set.
  std::string Get(const std::string& key) const;
  // The same, but white space at its ends is kept, as a separator needs.
  std::string GetUntrimmed(const std::string& key) const;

  // As they were written.
  const std::map<std::string, std::string>& properties() const { return properties_; }

 private:
  absl::Status Read(const std::string& path, int depth);

  std::map<std::string, std::string> properties_;
};

}  // namespace millrace
