// `hadoop jar`.
#pragma once

#include <string>
#include <vector>

#include "common/storage/hdfs/configuration.h"

namespace millrace::hadoop {

// `words` are the jar and its arguments. It logs as Hadoop does, since programs read that log, and
// returns Hadoop's exit status.
int RunJar(std::vector<std::string> words, const HadoopConfiguration& site);

}  // namespace millrace::hadoop
