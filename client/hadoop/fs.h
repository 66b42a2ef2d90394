// `hadoop fs`, with Hadoop's options, listings and exit statuses, since scripts parse them.
#pragma once

#include <string>
#include <vector>

#include "common/storage/hdfs/configuration.h"

namespace millrace::hadoop {

// Hadoop's, for a command line that it cannot read.
inline constexpr int kUsageStatus = 255;

// `words` are generic options, a command such as -ls, and its arguments. Returns the exit status.
int RunFs(std::vector<std::string> words, const HadoopConfiguration& site);

}  // namespace millrace::hadoop
