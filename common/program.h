// What every program's main does.
#pragma once

#include <absl/time/time.h>

#include <cstdint>
#include <string>
#include <string_view>

#include "common/file.h"
#include "common/status.h"

namespace millrace {

// Such as "0.1.0".
std::string_view Version();

// Empty if it is not set.
std::string EnvironmentVariable(const std::string& name);

enum class LogLevel : uint8_t {
  kQuiet,    // Only a failed CHECK: for programs whose standard error belongs to the user.
  kNormal,   // For daemons.
  kVerbose,  // Also VLOG(1), which includes gRPC's own messages.
};

// Sets up the libraries, with the log on standard error. Call it before starting any thread.
void StartProgram(LogLevel level);

// Prints "PROGRAM: message" on standard error.
void PrintError(const absl::Status& error);

// Turns SIGINT, SIGTERM and (unless under nohup) SIGHUP into something to wait for, and makes
// SIGPIPE an ordinary write error. Construct it before any thread starts.
class StopSignals {
 public:
  StopSignals();

  // Returns the next signal's number; or 0 after `patience`, or once Cancel has been called. For
  // one thread at a time.
  int Wait(absl::Duration patience = absl::InfiniteDuration()) const;
  // Any thread may call it.
  void Cancel() const;

 private:
  File cancelled_;
};

}  // namespace millrace
