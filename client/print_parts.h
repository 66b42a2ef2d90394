// A job's output on standard output.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "common/status.h"

namespace millrace {

// Prints the local folder's parts in order, until `stop` says so or the reader goes, as `head`
// does. Returns the names of the other files that the job wrote, which are not printed.
absl::StatusOr<std::vector<std::string>> PrintParts(const std::string& folder,
                                                    const std::function<bool()>& stop);

}  // namespace millrace
