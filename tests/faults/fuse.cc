// Preloaded into the master, to kill it at a chosen step of its work on the file system.
//
// Each step burns one byte of the file $FUSE. The step that finds it empty removes it, and the
// process dies before taking that step.
#include <dlfcn.h>
#include <sys/stat.h>
#include <unistd.h>

#include <csignal>
#include <cstdio>
#include <cstdlib>

namespace {

void Burn() {
  const char* fuse = std::getenv("FUSE");
  struct stat info;
  if (fuse == nullptr || stat(fuse, &info) != 0) return;
  if (info.st_size > 0 && truncate(fuse, info.st_size - 1) == 0) return;
  std::remove(fuse);
  kill(getpid(), SIGKILL);
}

template <class... Args>
int Step(const char* name, Args... args) {
  Burn();
  return reinterpret_cast<int (*)(Args...)>(dlsym(RTLD_NEXT, name))(args...);
}

}  // namespace

extern "C" {

int mkdir(const char* path, mode_t mode) noexcept { return Step("mkdir", path, mode); }
int rmdir(const char* path) noexcept { return Step("rmdir", path); }
int unlink(const char* path) noexcept { return Step("unlink", path); }
int unlinkat(int at, const char* path, int flags) noexcept {
  return Step("unlinkat", at, path, flags);
}
int renameat2(int from_at, const char* from, int to_at, const char* to, unsigned flags) noexcept {
  return Step("renameat2", from_at, from, to_at, to, flags);
}
int fsync(int fd) { return Step("fsync", fd); }
int fdatasync(int fd) { return Step("fdatasync", fd); }

}  // extern "C"
