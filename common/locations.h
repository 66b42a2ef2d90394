// Where things are when no setting says otherwise.
#pragma once

#include <string>
#include <string_view>

namespace millrace {

// A file of this installation, such as "bin/mr-task" or "include", found from the running program.
std::string InstalledPath(std::string_view relative);

// The installed job plugins: lib/millrace/jobs.
std::string DefaultPluginDir();

// The master's: $XDG_STATE_HOME/millrace, or ~/.local/state/millrace.
std::string DefaultStateDir();

// The file that a master with no flags writes, so that one machine needs no set-up.
std::string DefaultCredentialsPath();

// For what can be made again: $XDG_CACHE_HOME/millrace, or ~/.cache/millrace.
std::string CacheDir();

}  // namespace millrace
