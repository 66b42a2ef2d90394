#include "worker/task/death.h"

#include <csignal>
#include <cstdlib>

#include "worker/task/descendants.h"
#include "worker/task/wire.h"

namespace millrace {
namespace {

const Engine* watched_engine = nullptr;
char signal_stack[128 << 10];

void OnDeath() {
  watched_engine->WriteCurrentRecord(kLastRecordFd);
  KillDescendants();
}

void OnFatalSignal(int signal) {
  OnDeath();
  raise(signal);  // SA_RESETHAND has put the default action back.
}

}  // namespace

void PrepareForDeath(const Engine& engine) {
  watched_engine = &engine;
  atexit(OnDeath);

  const stack_t stack = {.ss_sp = signal_stack, .ss_flags = 0, .ss_size = sizeof signal_stack};
  sigaltstack(&stack, nullptr);
  struct sigaction action = {};
  action.sa_handler = OnFatalSignal;
  action.sa_flags = SA_ONSTACK | SA_RESETHAND;
  for (const int signal : {SIGABRT, SIGBUS, SIGFPE, SIGILL, SIGSEGV, SIGTRAP, kGiveUpSignal}) {
    sigaction(signal, &action, nullptr);
  }
}

}  // namespace millrace
