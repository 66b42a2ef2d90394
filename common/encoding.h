// Converting text to UTF-8.
#pragma once

#include <iconv.h>

#include <memory>
#include <span>
#include <string>
#include <string_view>

#include "common/status.h"

namespace millrace {

class Utf8Converter {
 public:
  // `encoding` is any name that iconv knows.
  static absl::StatusOr<Utf8Converter> From(const std::string& encoding);

  // Converts what fits and advances both spans. It leaves a character that `input` ends inside.
  // Returns false if it stopped at bytes that are not in the encoding.
  bool Convert(std::string_view& input, std::span<char>& output);
  // At the end of the text, writes any character that was held back in case an accent followed.
  void Flush(std::span<char>& output);

 private:
  explicit Utf8Converter(iconv_t state) : state_(state, iconv_close) {}

  std::unique_ptr<void, int (*)(iconv_t)> state_;
};

}  // namespace millrace
