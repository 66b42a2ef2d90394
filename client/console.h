// Shows a run on standard error: bars that are redrawn in place on a terminal, plain lines
// elsewhere.
#pragma once

#include <absl/synchronization/mutex.h>

#include <string>

#include "client/reporter.h"

namespace millrace {

class Console final : public Reporter {
 public:
  void Notice(const std::string& sentence) override;
  void Submitted(const std::string& job_id, const std::string& page_url) override;
  void Progress(const pb::JobStatus& job) override;
  void EndProgress() override;

 private:
  // Replaces the bars with `lasting` text, and then with new `bars`.
  void Draw(const std::string& lasting, const std::string& bars)
      ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);
  std::string PlainProgress(const pb::JobStatus& job) ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);

  absl::Mutex mutex_;
  int drawn_lines_ ABSL_GUARDED_BY(mutex_) = 0;
  bool shown_page_ ABSL_GUARDED_BY(mutex_) = false;
  std::string shown_diagnosis_ ABSL_GUARDED_BY(mutex_);
  int64_t next_line_ms_ ABSL_GUARDED_BY(mutex_) = 0;
};

}  // namespace millrace
