// From a job as a user asks for it to the request that the master takes.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "client/compile.h"
#include "client/master_client.h"
#include "client/reporter.h"

namespace millrace {

// A job with its paths as they were typed.
struct JobRequest {
  std::string job;  // An installed job's name, a .so file or a .cc file.
  // Each is PATH or, if the job declares input tags, TAG=PATH.
  std::vector<std::string> inputs;
  // Empty prints the parts on standard output, which only the embedded cluster can do.
  std::string output;
  // Paths by name. A bare path is on this machine, whatever the default file system.
  std::map<std::string, std::string> side_files;
  // All of the job's other settings.
  pb::JobSpec spec;
  // Leave as soon as the master has the job.
  bool detach = false;
  // What the user should be told before it runs.
  std::vector<std::string> notes;
};

class Submission {
 public:
  // Does all that needs no cluster: compiles and describes the user's own plugin, and reads the
  // files to be shipped.
  static absl::StatusOr<Submission> Prepare(const JobRequest& request,
                                            const std::string& default_fs, Build build,
                                            Reporter& reporter);

  bool ships_plugin() const { return message_.has_info(); }

  // The client will print the output and remove it.
  void UseScratchOutput(const std::string& folder);

  // Uploads the files that the master lacks, and returns the request to submit.
  absl::StatusOr<pb::SubmitRequest> Ship(const MasterClient& master) const;

 private:
  absl::StatusOr<std::string> AddFile(const std::string& path);
  absl::Status AddInputs(const MasterClient& master, pb::JobSpec& spec) const;

  pb::SubmitRequest message_;
  std::vector<std::string> inputs_;
  std::string default_fs_;
  std::map<std::string, std::string> paths_by_digest_;
};

}  // namespace millrace
