// Finding the HTTP addresses of the NameNodes that an HDFS URL means.
#pragma once

#include <string>
#include <vector>

#include "common/status.h"

namespace millrace {

// Their URLs, such as "http://namenode:9870": several for a high-availability name service.
//
// A webhdfs:// or swebhdfs:// URL with a port says it all. For hdfs://, $MR_HDFS_HTTP comes first.
// The rest is read from core-site.xml and hdfs-site.xml in $HADOOP_CONF_DIR.
absl::StatusOr<std::vector<std::string>> FindNameNodes(const std::string& url);

}  // namespace millrace
