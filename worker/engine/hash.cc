#include "worker/engine/hash.h"

// libxxhash's dispatcher, whose header clashes with XXH_INLINE_ALL.
extern "C" uint64_t XXH3_64bits_dispatch(const void* input, size_t size);

namespace millrace {

uint64_t Checksum(std::string_view bytes) {
#ifdef __x86_64__
  return XXH3_64bits_dispatch(bytes.data(), bytes.size());
#else
  return XXH3_64bits(bytes.data(), bytes.size());
#endif
}

}  // namespace millrace
