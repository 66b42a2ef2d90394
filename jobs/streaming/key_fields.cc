// An encoded key is
//
//   [a part for each spec] [the key] [its size: 4 bytes, big-endian]
//
// A part is 0 if it is missing, or else 1 and its text or number, which marks its own end. A
// reversed part has every bit inverted.
#include "jobs/streaming/key_fields.h"

#include <mr/codec.h>
#include <mr/words.h>

#include <algorithm>
#include <charconv>

namespace millrace::streaming {
namespace {

constexpr size_t kNone = std::string_view::npos;
// More than a number's sign, length and end, and what mr::Codec may scribble on.
constexpr size_t kPartOverhead = 32;

void Invert(char* begin, char* end) {
  std::transform(begin, end, begin, [](char byte) { return static_cast<char>(~byte); });
}

std::string_view LeadingDigits(std::string_view text) {
  return {text.begin(), std::ranges::find_if(text, [](char c) { return c < '0' || c > '9'; })};
}

// The number at the start of `text`, of any length; zero if there is none.
char* PutNumber(char* to, std::string_view text) {
  const bool negative = text.starts_with('-');
  text.remove_prefix(negative ? 1 : 0);
  std::string_view whole = LeadingDigits(text);
  text.remove_prefix(whole.size());
  std::string_view fraction = text.starts_with('.') ? LeadingDigits(text.substr(1)) : "";
  while (whole.starts_with('0')) whole.remove_prefix(1);
  while (fraction.ends_with('0')) fraction.remove_suffix(1);
  if (whole.empty() && fraction.empty()) return mr::Store<char>(to, 1);

  char* const magnitude = mr::Store<char>(to, negative ? 0 : 2);
  to = mr::Store<uint8_t>(magnitude, std::min<size_t>(whole.size(), 255));
  if (whole.size() >= 255) to = mr::Codec<uint32_t>::Put(to, whole.size(), false);
  to = mr::Store<char>(std::ranges::copy(fraction, std::ranges::copy(whole, to).out).out, 0);
  if (negative) Invert(magnitude, to);
  return to;
}

bool TakeNumber(std::string_view& text, size_t& number) {
  uint32_t read = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), read);
  number = read;
  text = {end, text.end()};
  return error == std::errc();
}

}  // namespace

// F[.C][n][r]
bool KeyFields::ParsePlace(std::string_view text, Place& place, Spec& spec) {
  if (!TakeNumber(text, place.field) || place.field == 0) return false;
  if (text.starts_with('.')) {
    text.remove_prefix(1);
    if (!TakeNumber(text, place.byte)) return false;
  }
  spec.numeric |= text.find('n') != kNone;
  spec.reverse |= text.find('r') != kNone;
  return text.find_first_not_of("nr") == kNone;
}

std::optional<KeyFields::Spec> KeyFields::ParseSpec(std::string_view text) {
  Spec spec;
  const size_t comma = text.find(',');
  if (!ParsePlace(text.substr(0, comma), spec.first, spec) || spec.first.byte == 0) return {};
  if (comma != kNone && !ParsePlace(text.substr(comma + 1), spec.last, spec)) return {};
  return spec;
}

std::optional<KeyFields> KeyFields::Parse(std::string_view options, std::string separator) {
  KeyFields fields;
  fields.separator_ = std::move(separator);
  Spec whole_key;
  bool after_k = false;
  for (const std::string_view word : mr::Words(options)) {
    if (word == "-n" || word == "-r" || word == "-nr") {
      whole_key.numeric |= word != "-r";
      whole_key.reverse |= word != "-n";
    } else if (word != "-k") {
      if (!after_k && !word.starts_with("-k")) return std::nullopt;
      const std::optional<Spec> spec = ParseSpec(word.substr(after_k ? 0 : 2));
      if (!spec) return std::nullopt;
      fields.specs_.push_back(*spec);
    }
    after_k = word == "-k";
  }
  if (fields.specs_.empty()) fields.specs_.emplace_back();
  for (Spec& spec : fields.specs_) {
    if (spec.numeric || spec.reverse) continue;
    spec.numeric = whole_key.numeric;
    spec.reverse = whole_key.reverse;
  }
  return fields;
}

size_t KeyFields::FieldStart(std::string_view key, size_t field) const {
  size_t start = 0;
  for (; field > 1; --field) {
    start = key.find(separator_, start);
    if (start == kNone) return kNone;
    start += separator_.size();
  }
  return start;
}

std::optional<std::string_view> KeyFields::Select(std::string_view key, const Spec& spec) const {
  const size_t first = FieldStart(key, spec.first.field);
  if (first == kNone || first + spec.first.byte > key.size()) return std::nullopt;
  const size_t begin = first + spec.first.byte - 1;
  const size_t last = spec.last.field == 0 ? kNone : FieldStart(key, spec.last.field);
  if (last == kNone) return key.substr(begin);
  const size_t end = spec.last.byte == 0 ? key.find(separator_, last) : last + spec.last.byte;
  return key.substr(begin, std::max(begin, end) - begin);
}

std::string_view KeyFields::Encode(std::string_view key, std::string& buffer) const {
  const size_t most = (specs_.size() + 1) * (2 * key.size() + kPartOverhead);
  if (buffer.size() < most) buffer.resize(most);
  char* to = buffer.data();
  for (const Spec& spec : specs_) {
    char* const start = to;
    const std::optional<std::string_view> part = Select(key, spec);
    to = mr::Store<char>(to, part.has_value());
    if (part && spec.numeric) to = PutNumber(to, *part);
    if (part && !spec.numeric) to = mr::Codec<std::string_view>::Put(to, *part, false);
    if (spec.reverse) Invert(start, to);
  }
  to = mr::CopyLoosely(to, key.data(), key.size());
  return {buffer.data(), mr::Codec<uint32_t>::Put(to, key.size(), true)};
}

std::string_view KeyFields::Decode(std::string_view encoded) {
  const char* const end = encoded.data() + encoded.size() - sizeof(uint32_t);
  return {end - mr::SwapBytes(mr::Load<uint32_t>(end)), end};
}

uint32_t KeyFields::Hash(std::string_view key) const {
  uint32_t hash = 0;
  for (const Spec& spec : specs_) hash = HashBytes(Select(key, spec).value_or(""), hash);
  return hash;
}

uint32_t HashAsJavaString(std::string_view utf8) {
  constexpr uint32_t kReplacement = 0xFFFD;
  uint32_t hash = 0;
  for (size_t i = 0; i < utf8.size();) {
    const auto lead = static_cast<uint8_t>(utf8[i++]);
    const int size = std::countl_one(lead);
    uint32_t code = lead & 0x7F >> size;
    int taken = 1;
    for (; taken < size && i < utf8.size() && (utf8[i] & 0xC0) == 0x80; ++taken) {
      code = code << 6 | (utf8[i++] & 0x3F);
    }
    if (size == 1 || size > 4 || taken < size) code = kReplacement;
    if (code > 0xFFFF) {
      hash = 31 * hash + 0xD800 + ((code - 0x10000) >> 10);
      code = 0xDC00 + (code & 0x3FF);
    }
    hash = 31 * hash + code;
  }
  return hash;
}

}  // namespace millrace::streaming
