// An output lock for stores that cannot tell when its holder dies.
//
// Each contender writes an empty file, lock.RUN.MACHINE.PID, and then lists the folder: of two at
// once, at least one sees the other. A thread renews the holder's file. The file of a dead process
// on this machine is void at once, and any other after a minute without renewal.
#pragma once

#include <functional>
#include <memory>

#include "common/storage/output.h"

namespace millrace {

// Locks the parent of the staging's folder. `tidy` is called whenever that may have become empty.
absl::StatusOr<std::unique_ptr<OutputLock>> TakeLease(Storage& storage, const pb::Staging& staging,
                                                      std::function<void()> tidy);

}  // namespace millrace
