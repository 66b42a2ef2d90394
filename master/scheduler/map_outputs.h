// Where map outputs are, and what follows when one is lost, found or changed.
//
// Nothing is kept per (map, reducer) pair. Reducers start only when every map is done, and all read
// the same list.
#pragma once

#include <absl/container/flat_hash_set.h>

#include "master/scheduler/run.h"

namespace millrace {

// Every map must be done.
pb::LocateMaps LocateMaps(const Job& job);

// Makes the job agree with the map attempts whose outputs a site says it holds.
void ReconcileOutputs(Run& run, uint32_t site, const absl::flat_hash_set<uint64_t>& held);

// A reducer could not read some outputs. Has them redone, unless they have been since it started.
// Returns the sites that held those.
std::vector<uint32_t> LoseUnreadableOutputs(Run& run, const Attempt& reducer,
                                            const pb::Failure& failure);

// Call when a redone map's output differs from the one before. Reducers that read the old one and
// reducers that will read the new one would between them miss some records and double others.
void RestartReducers(Run& run, const Attempt& map);

// Whether reducers may be fetching from that site.
bool IsServing(const Job& job, uint32_t site);

}  // namespace millrace
