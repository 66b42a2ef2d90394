// The folder that a task's commands run in.
#pragma once

#include <string>

#include "jobs/streaming/command.h"

namespace millrace::streaming {

// What TMPDIR names. It is removed after the attempt.
std::string TemporaryFolderOfTask();

// Puts the shipped files there, and unpacks the archives. Each assignment gives a relative path,
// and the side file that goes there.
void FillTaskFolder(const Assignments& files, const Assignments& archives,
                    Surroundings& surroundings);

}  // namespace millrace::streaming
