// Who gets a free slot.
#pragma once

#include <vector>

#include "master/scheduler/run.h"

namespace millrace {

// Starts waiting tasks until the slots or the tasks run out.
//
// A slot goes to the job with the fewest attempts running, and among equals to the one that has had
// the least slot time, so a small job passes a large one. Within the job it goes to a map whose
// input is on that host, else to the first task that has not failed there more than elsewhere.
void FillSlots(Cluster& cluster, std::vector<Run*> runs);

// How often the task has gone wrong on that worker.
int FaultsOn(const Job& job, const Task& task, const Worker& worker);

}  // namespace millrace
