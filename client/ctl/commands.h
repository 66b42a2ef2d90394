// mr-ctl's commands. Each prints its answer on standard output, and returns the exit status.
#pragma once

#include <string>

#include "client/master_client.h"
#include "client/outcome.h"
#include "client/reporter.h"

namespace millrace::ctl {

struct Arguments {
  bool json = false;
  std::string subject;  // The job's id or the worker's name, for commands that take one.
  int limit = 0;        // For `jobs`.
  bool all = false;     // For `workers`.
};

struct Context : Arguments {
  const MasterClient& master;
  Reporter& reporter;
};

using Result = absl::StatusOr<ExitStatus>;

Result Jobs(const Context& context);
Result Status(const Context& context);
Result Wait(const Context& context);
Result Logs(const Context& context);
Result Kill(const Context& context);
Result Workers(const Context& context);
Result Drain(const Context& context);
Result Url(const Context& context);

}  // namespace millrace::ctl
