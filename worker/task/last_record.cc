#include "worker/task/last_record.h"

#include <csignal>
#include <cstdlib>

#include "worker/task/wire.h"

namespace millrace {
namespace {

const Engine* watched_engine = nullptr;
char signal_stack[128 << 10];

void WriteLastRecord() { watched_engine->WriteCurrentRecord(kLastRecordFd); }

void OnFatalSignal(int signal) {
  WriteLastRecord();
  raise(signal);  // SA_RESETHAND has put the default action back.
}

}  // namespace

void WriteLastRecordOnDeath(const Engine& engine) {
  watched_engine = &engine;
  atexit(WriteLastRecord);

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
