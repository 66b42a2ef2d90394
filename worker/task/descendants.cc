#include "worker/task/descendants.h"

#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <charconv>
#include <csignal>
#include <cstdio>

namespace millrace {
namespace {

// Lists the main thread's children: those that the job started, and every orphan.
char children_file[64];

// 0 if there is none.
pid_t FirstChild() {
  char list[16] = {};
  const int fd = open(children_file, O_RDONLY | O_CLOEXEC);
  const bool listed = read(fd, list, sizeof list) > 0;
  close(fd);
  pid_t child = 0;
  if (listed) std::from_chars(list, list + sizeof list, child);
  return child;
}

}  // namespace

void AdoptDescendants() {
  prctl(PR_SET_CHILD_SUBREAPER, 1);
  snprintf(children_file, sizeof children_file, "/proc/self/task/%d/children", getpid());
}

void KillDescendants() {
  // By the time that a child can be reaped, its own children have become ours.
  for (pid_t child; (child = FirstChild()) != 0 && kill(child, SIGKILL) == 0;) {
    waitpid(child, nullptr, 0);
  }
}

}  // namespace millrace
