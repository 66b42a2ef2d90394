// The environment variables that say how to reach HDFS and S3. Some hold keys, so a worker keeps
// them out of its tasks' environments and hands them over by another way.
#pragma once

#include <map>
#include <string>

namespace millrace {

using StorageEnvironment = std::map<std::string, std::string>;

// Those of this process's variables that storage reads.
StorageEnvironment CaptureStorageEnvironment();

// Makes storage read these in place of this process's variables. Call it before using storage.
void UseStorageEnvironment(StorageEnvironment environment);

// Empty if it is not set.
std::string StorageVariable(const std::string& name);

}  // namespace millrace
