// Putting messages together, with nothing but the SDK to do it.
#pragma once

#include <mr/text.h>

#include <string>

namespace millrace::streaming {

// Each part is text or a number.
[[gnu::noinline]] std::string Concat(const auto&... parts) {
  std::string text;
  ((text += mr::ToString(parts)), ...);
  return text;
}

}  // namespace millrace::streaming
