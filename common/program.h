// What every program's main does.
#pragma once

#include <string_view>

#include "common/file.h"
#include "common/status.h"

namespace millrace {

// Such as "0.1.0".
std::string_view Version();

enum class LogLevel {
  kQuiet,    // Only a failed CHECK: for programs whose standard error belongs to the user.
  kNormal,   // For daemons.
  kVerbose,  // Also VLOG(1), which includes gRPC's own messages.
};

// Sends the log to standard error.
void StartLogging(LogLevel level);

// Prints "PROGRAM: message" on standard error.
void PrintError(const absl::Status& error);

// Turns SIGINT and SIGTERM into something to wait for, and makes SIGPIPE an ordinary write error.
// Construct it before any thread starts.
class StopSignals {
 public:
  StopSignals();

  // Returns the next signal's number, or 0 once Cancel has been called.
  int Wait() const;
  // Any thread may call it.
  void Cancel() const;

 private:
  File signals_;
  File cancelled_;
};

}  // namespace millrace
