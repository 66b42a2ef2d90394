// The system's Abseil is built without ThreadSanitizer, which would therefore take all that an
// absl::Mutex guards for a race. These stand in front of the library's functions and tell it.
#include <absl/synchronization/mutex.h>
#include <absl/time/clock.h>
#include <dlfcn.h>

#ifdef MILLRACE_THREAD_SANITIZER
#include <sanitizer/tsan_interface.h>

namespace {

// The library's own version of the function that calls this.
[[gnu::noinline]] void* Original() {
  Dl_info caller;
  dladdr(__builtin_return_address(0), &caller);
  return dlsym(RTLD_NEXT, caller.dli_sname);
}

template <class Result = void, class... Args>
Result Call(void* function, Args... args) {
  return reinterpret_cast<Result (*)(Args...)>(function)(args...);
}

// Any thread may test a waiter's condition, and holds the lock while it does.
template <class Result = void, class... Args>
Result Wait(void* function, absl::Mutex* mutex, const absl::Condition& condition, Args... args) {
  struct Waiter {
    absl::Mutex* mutex;
    const absl::Condition& condition;
    ~Waiter() { __tsan_acquire(mutex); }
  } waiter{mutex, condition};
  const absl::Condition annotated(
      +[](Waiter* tested) {
        __tsan_acquire(tested->mutex);
        const bool holds = tested->condition.Eval();
        __tsan_release(tested->mutex);
        return holds;
      },
      &waiter);
  __tsan_release(mutex);
  return Call<Result>(function, mutex, &annotated, args...);
}

}  // namespace

void absl::Mutex::Lock() {
  static void* const original = Original();
  Call(original, this);
  __tsan_acquire(this);
}

void absl::Mutex::Unlock() {
  static void* const original = Original();
  __tsan_release(this);
  Call(original, this);
}

void absl::Mutex::LockWhen(const Condition& condition) {
  Lock();
  Await(condition);
}

void absl::Mutex::Await(const Condition& condition) {
  static void* const original = Original();
  Wait(original, this, condition);
}

bool absl::Mutex::AwaitWithDeadline(const Condition& condition, absl::Time deadline) {
  static void* const original = Original();
  return Wait<bool>(original, this, condition, deadline);
}

bool absl::Mutex::AwaitWithTimeout(const Condition& condition, absl::Duration timeout) {
  return AwaitWithDeadline(condition, absl::Now() + timeout);
}

#endif
