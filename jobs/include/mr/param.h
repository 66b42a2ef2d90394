// A job's parameters. Declare each as a member, and users set it with --param NAME=VALUE:
//
//   mr::Param<std::string> pattern{"pattern", "What to look for."};     // Required.
//   mr::Param<int64_t> top{"top", "How many rows to keep.", 10};        // With a default.
#pragma once

#include <mr/task.h>
#include <mr/text.h>

#include <charconv>
#include <string>
#include <string_view>

namespace mr {

// T is std::string, bool, or an integer or floating-point type.
template <class T>
class Param {
 public:
  [[gnu::noinline]] Param(std::string_view name, std::string_view help) {
    internal::Declare({kKind, name, help, {}, true});
    Read(name);
    if (internal::host != nullptr && !given_)
      Fail(internal::Concat({"--param ", name, "= is missing"}));
  }
  [[gnu::noinline]] Param(std::string_view name, std::string_view help, T default_value)
      : value_(std::move(default_value)) {
    internal::Declare({kKind, name, help, std::string_view(ToString(value_)), false});
    Read(name);
  }

  const T& operator*() const { return value_; }
  const T* operator->() const { return &value_; }
  // Whether the user set it.
  bool given() const { return given_; }

 private:
  static constexpr auto kKind = std::is_same_v<T, bool>       ? abi::Declaration::kFlag
                                : std::is_integral_v<T>       ? abi::Declaration::kInteger
                                : std::is_floating_point_v<T> ? abi::Declaration::kReal
                                                              : abi::Declaration::kText;

  void Read(std::string_view name) {
    using internal::host;
    abi::Bytes text;
    given_ = host != nullptr && host->param(host->self, name, &text);
    if (given_ && !Parse(text)) {
      Fail(internal::Concat({"--param ", name, " cannot be ", text}));
    }
  }

  bool Parse(std::string_view text) {
    if constexpr (kKind == abi::Declaration::kText) {
      value_ = text;
      return true;
    } else if constexpr (kKind == abi::Declaration::kFlag) {
      value_ = text == "true";
      return value_ || text == "false";
    } else {
      const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value_);
      return error == std::errc() && end == text.data() + text.size();
    }
  }

  T value_{};
  bool given_ = false;
};

}  // namespace mr
