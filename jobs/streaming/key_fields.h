// Hadoop's ways to order and to partition keys.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace millrace::streaming {

// The parts of a key that options such as "-k1,1 -k2,2nr" pick out.
class KeyFields {
 public:
  // Nothing if the options are not of that form. `separator` is not empty.
  static std::optional<KeyFields> Parse(std::string_view options, std::string separator);

  // KeyFieldBasedComparator's order as bytes, written in `buffer`. Keys that it calls equal go by
  // their own bytes, so equal keys stay together.
  std::string_view Encode(std::string_view key, std::string& buffer) const;
  static std::string_view Decode(std::string_view encoded);

  // KeyFieldBasedPartitioner's.
  uint32_t Hash(std::string_view key) const;

 private:
  // Fields and bytes count from 1, and 0 means the end.
  struct Place {
    size_t field = 0;
    size_t byte = 0;
  };
  struct Spec {
    Place first = {1, 1};
    Place last;
    bool numeric = false;
    bool reverse = false;
  };

  static bool ParsePlace(std::string_view text, Place& place, Spec& spec);
  static std::optional<Spec> ParseSpec(std::string_view text);
  size_t FieldStart(std::string_view key, size_t field) const;
  // Nothing if the key ends before the part begins.
  std::optional<std::string_view> Select(std::string_view key, const Spec& spec) const;

  std::vector<Spec> specs_;
  std::string separator_;
};

// Hadoop's hash of a Text, which starts from 1.
inline uint32_t HashBytes(std::string_view bytes, uint32_t hash = 1) {
  for (const char byte : bytes) hash = 31 * hash + static_cast<int8_t>(byte);
  return hash;
}

// Java's hash of a String, which goes by UTF-16 units.
uint32_t HashAsJavaString(std::string_view utf8);

}  // namespace millrace::streaming
