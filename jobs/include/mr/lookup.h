// A side file as a look-up table, for joining each record to a small table in Map:
//
//   mr::Lookup<int64_t, std::string_view> cities{"cities", "Rows of zip,city."};
//   std::string_view city = cities.At(zip);
#pragma once

#include <mr/input.h>
#include <mr/table.h>

#include <string>
#include <string_view>
#include <tuple>
#include <unordered_map>

namespace mr {

// Declare it as a member; users write --file NAME=PATH. The file is read as an mr::Table, at first
// use. Its first column is the key: text or an integer. A key's value is the one other column that
// is not skipped, or a tuple of them. Two rows that give one key different values fail the job.
template <class Key, class... Columns>
class Lookup {
  template <class T>
  using Kept = std::conditional_t<std::same_as<T, Skip>, std::tuple<>, std::tuple<T>>;
  using Tuple = decltype(std::tuple_cat(std::declval<Kept<Columns>>()...));
  template <class T>
  static T Unwrap(std::tuple<T>);
  static Tuple Unwrap(...);
  // A side file is small, so the fast path would cost more to compile than it saved.
  struct Format : Table<Key, Columns...> {
    void Read(const Line& line, auto&& visit) { this->ReadGenerally(line, visit); }
  };

 public:
  using Value = decltype(Unwrap(Tuple()));

  [[gnu::noinline]] Lookup(std::string_view name, std::string_view help)
      : name_(name), file_(name, help) {
    Format declares_its_parameters;
  }

  // Null if no row has the key. The value lasts for the attempt.
  const Value* Find(const Key& key) {
    if (!loaded_) Load();
    const auto row = rows_.find(key);
    return row == rows_.end() ? nullptr : &row->second;
  }

  // Rejects the current record if no row has the key.
  const Value& At(const Key& key) {
    const Value* value = Find(key);
    if (value == nullptr) RejectUnknown(key);
    return *value;
  }

 private:
  MR_COLD void Load() {
    file_.ForEach<Format>([this](const Key& key, const auto&... columns) __attribute__((cold)) {
      const Value value(Keep(columns)...);
      if (rows_.try_emplace(Keep(key), value).first->second != value) {
        Reject(internal::Concat({"an earlier row gives ", ToString(key), " another value"}));
      }
    });
    loaded_ = true;
  }

  [[noreturn]] MR_COLD void RejectUnknown(const Key& key) const {
    Reject(internal::Concat({ToString(key), " is not a key in the side file ", name_}));
  }

  // A copy that does not depend on the reader's buffers.
  template <class T>
  T Keep(T value) {
    if constexpr (std::derived_from<T, std::string_view>) {
      char* const copy = text_.Take(value.size());
      return T{std::string_view(copy, value.copy(copy, value.size()))};
    } else if constexpr (internal::kIsOptional<T>) {
      return value ? T(Keep(*value)) : T();
    } else {
      return value;
    }
  }

  std::string name_;
  SideFile file_;
  bool loaded_ = false;
  Scratch text_;
  std::unordered_map<Key, Value> rows_;
};

}  // namespace mr
