#include "common/encoding.h"

#include "common/text.h"

namespace millrace {

absl::StatusOr<Utf8Converter> Utf8Converter::From(const std::string& encoding) {
  iconv_t state = iconv_open("UTF-8", encoding.c_str());
  if (state == reinterpret_cast<iconv_t>(-1)) {
    return Invalid("--encoding {} is unknown; `iconv --list` shows the names",
                   PrintableLine(encoding));
  }
  return Utf8Converter(state);
}

bool Utf8Converter::Convert(std::string_view& input, std::span<char>& output) {
  char* from = const_cast<char*>(input.data());
  char* to = output.data();
  size_t left = input.size();
  size_t room = output.size();
  const bool stopped = iconv(state_.get(), &from, &left, &to, &room) == static_cast<size_t>(-1);
  input = {from, left};
  output = {to, room};
  return !stopped || errno != EILSEQ;
}

void Utf8Converter::Flush(std::span<char>& output) {
  std::string_view no_input;  // iconv takes a null input as the end.
  Convert(no_input, output);
}

}  // namespace millrace
