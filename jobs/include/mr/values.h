// The values of one key, as Reduce sees them.
#pragma once

#include <mr/codec.h>
#include <mr/internal/host.h>
#include <mr/record.h>

#include <string>
#include <string_view>

namespace mr {
namespace internal {

// Walks a reducer's partition, a key at a time.
class Groups {
 public:
  explicit Groups(abi::Layout layout) : layout_(layout) { NextBatch(); }

  // Moves to the next key, once this one's values have been passed. False at the end.
  MR_INLINE bool NextKey() {
    if (batch_.count == 0) return false;
    key_ = record_.key();
    size_ = 0;
    return in_group_ = true;
  }

  MR_INLINE void NextValue() {
    ++size_;
    if (++index_ == batch_.count) [[unlikely]] {
      NextBatch();
    } else {
      SetPosition(position_, index_);
      record_ = abi::ParseRecord(batch_.records[index_], layout_);
    }
    in_group_ = batch_.count != 0 && SameText(record_.key(), key_);
  }

  bool has_value() const { return in_group_; }
  std::string_view key() const { return key_; }
  std::string_view value() const { return record_.value(); }
  // How many of this key's values have been passed.
  uint64_t size() const { return size_; }

 private:
  [[gnu::noinline]] void NextBatch() {
    if (layout_.key_width > 0 && key_.data() != held_key_.data()) key_ = held_key_ = key_;
    batch_ = host->next_batch(host->self);
    index_ = 0;
    if (batch_.count != 0) record_ = abi::ParseRecord(batch_.records[0], layout_);
  }

  const abi::Layout layout_;
  size_t* const position_ = host->position;
  abi::Batch batch_;
  size_t index_ = 0;
  abi::Record record_{};
  std::string_view key_;
  std::string held_key_;  // A fixed-width key goes with its batch, so this keeps it.
  bool in_group_ = false;
  uint64_t size_ = 0;
};

}  // namespace internal

// A range that can be walked once: `for (int64_t value : values)`. Values stream past, so they need
// not fit in memory. They come in input order, or ascending under kSortValues. Text in a value
// lasts until the next one is read.
template <class Value>
class Values {
 public:
  explicit Values(internal::Groups& groups) : groups_(groups) {}

  struct End {};
  struct Iterator {
    Values& values;

    Value operator*() const { return Decode<Value>(values.groups_.value(), values.scratch_); }
    void operator++() { values.groups_.NextValue(); }
    bool operator!=(End) const { return values.groups_.has_value(); }
  };

  Iterator begin() { return {*this}; }
  End end() { return {}; }

  // The next value to be read. A key has at least one.
  Value front() { return *begin(); }

 private:
  internal::Groups& groups_;
  Scratch scratch_;
};

}  // namespace mr
