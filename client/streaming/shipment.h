// The files that go to each task's folder, as a job's side files.
#pragma once

#include <map>
#include <string>

#include "common/status.h"
#include "jobs/streaming/settings.h"

namespace millrace::streaming {

class Shipment {
 public:
  // `item` is PATH or PATH#NAME, and PATH may be a glob. A bare path lies on `default_fs`, or on
  // this machine if that is empty.
  absl::Status AddFiles(const std::string& item, const std::string& default_fs = "");
  absl::Status AddArchives(const std::string& item, const std::string& default_fs = "");
  // A file, or a folder with all that it holds. `source` is qualified.
  absl::Status Add(const std::string& source, const std::string& name);

  // If the command's program is a shipped file, named as on this machine, names it as in the
  // task's folder.
  std::string Localize(const std::string& command) const;

  // Paths by name, for JobRequest::side_files.
  const Assignments& side_files() const { return side_files_; }
  // For the job's parameters of these names.
  const Assignments& files() const { return files_; }
  const Assignments& archives() const { return archives_; }

 private:
  absl::Status AddMatches(const std::string& item, const std::string& default_fs, bool unpack);
  absl::Status Assign(Assignments& to, const std::string& source, const std::string& place);

  Assignments side_files_;
  Assignments files_;
  Assignments archives_;
  std::map<std::string, std::string> sources_by_place_;
};

}  // namespace millrace::streaming
