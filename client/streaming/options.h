// mr-submit's command line, when Hadoop's flags are among its options.
#pragma once

#include <string>
#include <vector>

#include "client/submit/options.h"
#include "common/storage/hdfs/configuration.h"

namespace millrace::streaming {

// As SubmitOptions::Parse, for any job, but `streaming` may have Hadoop's flags. They are laid over
// `site`. `words` excludes the program's name.
absl::StatusOr<SubmitOptions> ParseOptions(std::vector<std::string> words,
                                           const HadoopConfiguration& site = {});

}  // namespace millrace::streaming
