// Builds a job's source file into a plugin, and keeps the result for next time.
#pragma once

#include <cstdint>
#include <string>

#include "client/reporter.h"
#include "common/status.h"

namespace millrace {

enum class Build : uint8_t { kFast, kForDebugger };

// Returns the plugin's path in the user's cache. It compiles again only if the source, a header
// that it includes, the compiler ($CXX) or the flags ($CXXFLAGS) have changed; then it says so,
// and the compiler's messages go to standard error. `source` is absolute.
absl::StatusOr<std::string> CompileJob(const std::string& source, Build build, Reporter& reporter);

}  // namespace millrace
