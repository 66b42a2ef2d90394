// Runs job code in an mr-task child, so that its crash, hang or leak costs one attempt.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "worker/agent/memory_pool.h"
#include "worker/agent/runner.h"

namespace millrace {

// Its child is started at once, kept warm between attempts, and replaced when it is unfit.
// `passed_variables` are those of our environment that job code may see, beside the harmless ones.
std::unique_ptr<Runner> MakeChildRunner(std::shared_ptr<MemoryPool> memory,
                                        std::vector<std::string> passed_variables);

}  // namespace millrace
