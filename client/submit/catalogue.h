// mr-submit --list and --describe.
#pragma once

#include <string>

#include "client/submit/options.h"

namespace millrace {

// Each returns the text for standard output.
absl::StatusOr<std::string> ListInstalledJobs(const SubmitOptions& options);
absl::StatusOr<std::string> DescribeJob(const SubmitOptions& options, Reporter& reporter);

}  // namespace millrace
