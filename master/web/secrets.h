// Keeps the secrets among a job's parameters from those who hold only the view token.
#pragma once

#include "proto/job.pb.h"

namespace millrace {

// Hides each -cmdenv value, each parameter or -D property that is named like a secret, and each
// password in a URL. Returns whether there was any.
bool HideSecrets(pb::JobSpec& spec);

}  // namespace millrace
