// Backups of stragglers.
#pragma once

#include "master/scheduler/run.h"

namespace millrace {

// Gives idle slots to copies of the attempts that are expected to finish last. An attempt is copied
// only if it lags far behind its stage's done tasks, and a copy begun now should beat it. Call it
// after FillSlots, so that no waiting task wants those slots.
void StartBackups(Run& run);

}  // namespace millrace
