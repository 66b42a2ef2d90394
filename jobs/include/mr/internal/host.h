// The plugin's side of the ABI: the running attempt's host, and calls to it.
#pragma once

#include <mr/abi.h>
#include <mr/bytes.h>

namespace mr::internal {

// Set while an attempt runs.
inline const abi::Host* host = nullptr;
// Set while the job is being described.
inline const abi::Declarations* declarations = nullptr;
// The input being mapped.
inline const abi::File* current_file = nullptr;
inline abi::Block current_block;
// How many input tags the job object has declared so far.
inline uint32_t input_tags = 0;

// Unwinds the job when the host has failed. The host knows why.
struct Stop {};

template <class T>
T OrStop(T result) {
  if (!result) throw Stop{};
  return result;
}

inline void Declare(const abi::Declaration& declaration) {
  if (declarations != nullptr) declarations->add(declarations->self, &declaration);
}

MR_INLINE void SetPosition(size_t* position, size_t index) {
  __atomic_store_n(position, index, __ATOMIC_RELAXED);
}

MR_COLD inline void Refill(abi::Window& window, size_t size) {
  OrStop(host->refill(host->self, &window, size));
}

// Returns room for one record of at most `size` bytes. The caller then moves `window.at` past it.
MR_INLINE char* BeginRecord(abi::Window& window, size_t size) {
  if (static_cast<size_t>(window.end - window.at) <= size) [[unlikely]] {
    Refill(window, size + 1);
  }
  ++window.records;
  return window.at;
}

}  // namespace mr::internal
