// The processes that job code starts, however deep and in whatever group or session.
#pragma once

namespace millrace {

// From now on their orphans become our children, so that none gets out of reach.
void AdoptDescendants();

// Returns once all are gone. Safe in a signal handler.
void KillDescendants();

}  // namespace millrace
