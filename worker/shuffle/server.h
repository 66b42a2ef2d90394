// Serves this worker's map outputs to reducers over HTTP.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "common/status.h"

namespace millrace {

// Safe to call from any thread. The destructor stops it.
class ShuffleServer {
 public:
  struct Options {
    std::string host;
    int port = 0;  // 0 takes a free one.
    std::vector<std::string> work_dirs;
    // In PEM. With these it speaks HTTPS.
    std::string certificate;
    std::string private_key;
  };

  static absl::StatusOr<std::unique_ptr<ShuffleServer>> Start(Options options);
  virtual ~ShuffleServer() = default;

  virtual int port() const = 0;

  // Serves the job's map outputs to whoever shows `token`, until Forget.
  virtual void Admit(const std::string& job_id, const std::string& token) = 0;
  virtual void Forget(const std::string& job_id) = 0;
};

}  // namespace millrace
