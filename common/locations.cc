#include "common/locations.h"

#include <pwd.h>
#include <unistd.h>

#include <cstdlib>
#include <filesystem>

namespace millrace {
namespace {

namespace fs = std::filesystem;

fs::path Home() {
  if (const char* home = getenv("HOME"); home != nullptr && *home == '/') return home;
  const passwd* user = getpwuid(getuid());
  return user != nullptr ? user->pw_dir : "/";
}

std::string UserDir(const char* variable, const char* under_home) {
  const char* base = getenv(variable);
  return (base != nullptr && *base == '/' ? fs::path(base) : Home() / under_home) / "millrace";
}

}  // namespace

std::string InstalledPath(std::string_view relative) {
  return fs::read_symlink("/proc/self/exe").parent_path().parent_path() / relative;
}

std::string DefaultPluginDir() { return InstalledPath("lib/millrace/jobs"); }

std::string DefaultStateDir() { return UserDir("XDG_STATE_HOME", ".local/state"); }

std::string DefaultCredentialsPath() { return DefaultStateDir() + "/credentials"; }

std::string CacheDir() { return UserDir("XDG_CACHE_HOME", ".cache"); }

}  // namespace millrace
