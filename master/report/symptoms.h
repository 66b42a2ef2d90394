// Gathers the facts that a diagnosis is made from.
#pragma once

#include "master/scheduler/scheduler.h"

namespace millrace {

pb::Symptoms ReportSymptoms(const Scheduler& scheduler, const Job& job, Millis now);

}  // namespace millrace
