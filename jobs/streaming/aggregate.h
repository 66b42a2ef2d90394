// `-reducer aggregate`: the key TYPE:ID says how its values are folded.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <string>
#include <string_view>

namespace millrace::streaming {

// The fold of one key's values. A key or a value that it cannot read fails the job.
class Aggregate {
 public:
  // The text of `key` must outlive it. Add at least one value.
  explicit Aggregate(std::string_view key);

  void Add(std::string_view value);

  // Gives values that, when added, have the same effect as all those so far.
  void ForEachPartial(const std::function<void(std::string_view)>& take) const;

  std::string_view key() const { return key_; }
  std::string_view id() const { return key_.substr(key_.find(':') + 1); }
  std::string Result() const;

 private:
  enum Type : uint8_t {
    kLongValueSum,
    kLongValueMax,
    kLongValueMin,
    kDoubleValueSum,
    kStringValueMax,
    kStringValueMin,
    kUniqValueCount,
    kValueHistogram,
  };

  template <class Number>
  Number Read(std::string_view value) const;
  void AddTo(int64_t& total, int64_t amount) const;
  int64_t& CountOf(std::string_view item);
  std::string Histogram() const;

  std::string_view key_;
  Type type_;
  bool empty_ = true;
  int64_t integer_ = 0;
  double real_ = 0;
  std::string text_;
  std::map<std::string, int64_t, std::less<>> counts_;
};

// As Java's Double.toString: "2.0", "1.5E-4".
std::string FormatAsJava(double value);

}  // namespace millrace::streaming
