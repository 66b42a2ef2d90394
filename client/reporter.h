// How a run shows itself to the user.
#pragma once

#include <string>

#include "proto/status.pb.h"

namespace millrace {

// Notice may be called from any thread; the others are called from one.
class Reporter {
 public:
  virtual ~Reporter() = default;

  // A sentence on what the client itself is doing, such as compiling.
  virtual void Notice(const std::string& sentence) = 0;
  // `page_url` may be empty.
  virtual void Submitted(const std::string& job_id, const std::string& page_url) = 0;
  // A few times a second while the job is unfinished.
  virtual void Progress(const pb::JobStatus& job) = 0;
  // Nothing more will be drawn in place, so others may write to the terminal.
  virtual void EndProgress() {}
};

}  // namespace millrace
