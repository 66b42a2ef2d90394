// mr-submit's command line.
#pragma once

#include "client/cluster_settings.h"
#include "client/submission.h"

namespace millrace {

struct SubmitOptions {
  // Exits if the command line is refused, or asks for --help or --version.
  static SubmitOptions Parse(int argc, char** argv);

  // Refuses a job's options that lack something, or make no sense together.
  absl::Status CheckJob() const;

  ClusterSettings cluster;
  JobRequest request;
  bool list = false;
  bool describe = false;
  bool json = false;
};

}  // namespace millrace
