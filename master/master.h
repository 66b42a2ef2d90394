// A whole master, for mr-master and for the embedded cluster.
#pragma once

#include <absl/time/time.h>

#include <memory>
#include <string>

#include "common/status.h"

namespace millrace {

// The destructor stops it. Unfinished jobs stay in the journal, for the next start.
class Master {
 public:
  struct Options {
    // Holds the journal, the credentials and shipped files. Made if it is missing.
    std::string state_dir;
    // HOST:PORT, where port 0 takes a free one; or unix:PATH, which is served with no credentials
    // and so must lie in a private folder.
    std::string listen;
    // HOST:PORT of the status page; empty for none.
    std::string http;
    // If false, the journal is kept in memory and nothing in `state_dir` is synced.
    bool durable = true;
    // How long a worker may be silent before it is given up.
    absl::Duration worker_timeout = absl::Seconds(8);
    // How many finished jobs are remembered.
    int history = 1000;
    // The credentials file, made if it is missing. Empty for `state_dir`/credentials.
    std::string credentials;
    // How browsers reach the status page, if not by `http`.
    std::string public_url;
  };

  // Makes the state folder and the credentials if they are missing, and returns the latter's path.
  static absl::StatusOr<std::string> Initialize(const Options& options);

  static absl::StatusOr<std::unique_ptr<Master>> Start(const Options& options);
  virtual ~Master() = default;

  // `listen`, with the port that was taken.
  virtual std::string address() const = 0;
  // With the view token. Empty if there is no page.
  virtual std::string page_url() const = 0;

  // Returns true once `count` workers are live, or false after `timeout`. Default splits go by the
  // slots that are there when a job is submitted.
  virtual bool AwaitWorkers(int count, absl::Duration timeout) = 0;
};

}  // namespace millrace
