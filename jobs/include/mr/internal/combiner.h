// Folds the values of equal keys as they are emitted, in an open-addressing table.
//
// Everything here depends on the records alone, never on time or addresses, so a map that runs
// again writes the same bytes.
#pragma once

#include <mr/bytes.h>
#include <mr/internal/traits.h>

#include <new>
#include <string_view>
#include <utility>

namespace mr::internal {

// A key as the table holds it. The last byte tells the forms apart:
//   0        no key
//   1 to 16  the key's size plus one; the key is in the bytes before, padded with zeros
//   255      `low` points to the key; `high` also has its size (16 bits) and hash (40 bits)
struct TableKey {
  static constexpr size_t kMaxShort = 15;
  static constexpr size_t kMaxLong = 512;

  uint64_t low;
  uint64_t high;

  MR_INLINE static uint64_t Mix(uint64_t a, uint64_t b) {
    const auto product =
        static_cast<__uint128_t>(a ^ 0x9E3779B97F4A7C15) * (b ^ 0xD6E8FEB86659FD93);
    return static_cast<uint64_t>(product) ^ static_cast<uint64_t>(product >> 64);
  }
  MR_INLINE static TableKey Short(std::string_view key) {
    const auto bytes = LoadPrefix<TableKey>(key.data(), key.size());
    const auto mask = FirstBytes<TableKey>(key.size());
    return {bytes.low & mask.low, (bytes.high & mask.high) | (key.size() + 1) << 56};
  }
  // Points to `key`.
  static TableKey Long(std::string_view key) {
    uint64_t hash = key.size();
    const auto add = [&](size_t at) {
      const auto bytes = Load<TableKey>(key.data() + at);
      hash = Mix(bytes.low ^ hash, bytes.high);
    };
    for (size_t at = 0; at + 16 < key.size(); at += 16) add(at);
    add(key.size() - 16);
    return {reinterpret_cast<uint64_t>(key.data()), 0xFFULL << 56 | key.size() << 40 | hash >> 24};
  }

  bool is_long() const { return high >> 63; }
  MR_INLINE uint64_t hash() const { return Mix(is_long() ? 0 : low, high); }
  MR_INLINE void Prefetch() const {
    __builtin_prefetch(is_long() ? reinterpret_cast<const void*>(low) : this);
  }
  std::string_view bytes() const {
    if (is_long()) return {reinterpret_cast<const char*>(low), high >> 40 & 0xFFFF};
    return {reinterpret_cast<const char*>(this), (high >> 56) - 1};
  }
};

// `Sink` takes what leaves the table: Sink::Put(encoded key, value).
template <class Job, class Sink>
class Combiner {
 public:
  using Value = ValueOf<Job>;

  // With no workspace it never combines.
  Combiner(char* workspace, size_t size)
      : slot_space_(workspace),
        slot_space_size_(size / 256 * 192),
        long_keys_(workspace + slot_space_size_),
        extra_limit_(size - slot_space_size_) {
    if (slot_space_size_ < kMinSlots * sizeof(Slot) || extra_limit_ < 2 * kBatchKeyBytes) {
      aside_ = ~0ULL;
    } else {
      Resize(kMinSlots);
    }
  }
  ~Combiner() {
    if constexpr (kOwnsMemory) {
      for (size_t i = 0; i < capacity_; ++i) {
        if (slots_[i].key.high != 0) slots_[i].value.~Value();
      }
    }
  }

  // Returns false if the caller must send the record straight to the sink instead.
  MR_INLINE bool Add(std::string_view key, const Value& value) {
    if (aside_ != 0) [[unlikely]] {
      --aside_;
      return false;
    }
    Pending& next = pending_[pending_count_];
    uint64_t hash;
    if (key.size() <= TableKey::kMaxShort) [[likely]] {
      const TableKey held = TableKey::Short(key);
      next.key = held;
      hash = TableKey::Mix(held.low, held.high);
    } else if (key.size() <= TableKey::kMaxLong) {
      next.key = HoldLong(key);
      hash = next.key.hash();
    } else {
      return false;
    }
    next.value = value;
    next.slot = &slots_[hash >> shift_];
    __builtin_prefetch(next.slot);
    __builtin_prefetch(reinterpret_cast<const char*>(next.slot + 1) + sizeof(TableKey) - 1);
    if constexpr (kOwnsMemory) extra_ += EncodedSize(value, true) + kHeapOverhead;
    if (++pending_count_ == kBatch || (kOwnsMemory && extra_ > extra_limit_)) EndBatch();
    return true;
  }

  // Sends everything to the sink. Returns how many records were folded away in all.
  uint64_t Finish() {
    FoldPending();
    Drain();
    return folded_;
  }

 private:
  // Probes run a batch behind their prefetches.
  static constexpr size_t kBatch = 128;
  static constexpr size_t kBatchKeyBytes = kBatch * TableKey::kMaxLong;
  static constexpr size_t kMinSlots = 8 * kBatch;
  // Up to here the table is kept a quarter full, as a collision costs more than a cache miss.
  static constexpr size_t kSparseSlots = 1 << 19;
  // Enough keys to judge by.
  static constexpr size_t kTrialKeys = 1 << 17;
  static constexpr bool kOwnsMemory = !std::is_trivially_destructible_v<Value>;
  static constexpr size_t kHeapOverhead = 32;

  struct Slot {
    TableKey key;
    Value value;  // Constructed only under a key.
  };
  struct Pending {
    TableKey key;
    Slot* slot;
    Value value;
  };

  [[gnu::noinline]] TableKey HoldLong(std::string_view key) {
    TableKey held = TableKey::Long(key);
    held.low = reinterpret_cast<uint64_t>(pending_keys_end_);
    pending_keys_end_ = CopyLoosely(pending_keys_end_, key.data(), key.size());
    return held;
  }

  [[gnu::noinline]] void EndBatch() {
    FoldPending();
    const bool crowded = size_ + kBatch > capacity_ / (capacity_ < kSparseSlots ? 4 : 2);
    // With this many keys and so few repeats, the table would outgrow the caches and save little.
    if (crowded && size_ + kBatch >= kTrialKeys && added_ - size_ < size_ / 32) return StepAside();
    if (crowded && !Grow() && size_ + kBatch > capacity_ / 4 * 3) return Overflow();
    if (extra_ + kBatchKeyBytes > extra_limit_) Overflow();
  }

  MR_INLINE void FoldPending() {
    const size_t count = std::exchange(pending_count_, 0);
    added_ += count;
    if (std::exchange(pending_keys_end_, pending_keys_) != pending_keys_) {
      for (size_t i = 0; i < count; ++i) pending_[i].slot->key.Prefetch();
    }
    try {
      for (Pending* next = pending_; next != pending_ + count; ++next) Fold(*next);
    } catch (const Error& error) {
      Fail(error.reason);  // The current record is not the one at fault, so it cannot be skipped.
    }
  }

  MR_INLINE void Fold(Pending& next) {
    for (Slot* slot = next.slot;; slot = After(slot)) {
      if (slot->key.high == next.key.high &&
          (slot->key.low == next.key.low ||
           (next.key.is_long() && SameText(slot->key.bytes(), next.key.bytes())))) [[likely]] {
        return Job::Combine(slot->value, std::move(next.value));
      }
      if (slot->key.high == 0) return Insert(*slot, next);
    }
  }

  Slot* After(Slot* slot) const { return slot + 1 == slots_ + capacity_ ? slots_ : slot + 1; }

  void Insert(Slot& slot, Pending& next) {
    new (&slot.value) Value(std::move(next.value));
    slot.key = next.key;
    ++size_;
    if (!next.key.is_long()) return;
    const std::string_view key = next.key.bytes();
    slot.key.low = reinterpret_cast<uint64_t>(long_keys_ + long_keys_size_);
    std::memcpy(long_keys_ + long_keys_size_, key.data(), key.size());
    long_keys_size_ += key.size();
    extra_ += key.size();
  }

  // Starts an empty table, at the other end of the space from the last one.
  void Resize(size_t capacity) {
    const size_t bytes = capacity * sizeof(Slot);
    const bool at_start = reinterpret_cast<char*>(slots_) == slot_space_;
    char* const place = at_start ? slot_space_ + slot_space_size_ - bytes : slot_space_;
    slots_ = static_cast<Slot*>(std::memset(place, 0, bytes));
    capacity_ = capacity;
    shift_ = std::countl_zero(capacity) + 1;
  }

  bool Grow() {
    if (3 * capacity_ * sizeof(Slot) > slot_space_size_) return false;
    Slot* const old = slots_;
    Resize(2 * capacity_);
    for (Slot* from = old; from != old + capacity_ / 2; ++from) {
      if (from->key.high == 0) continue;
      Slot* to = &slots_[from->key.hash() >> shift_];
      while (to->key.high != 0) to = After(to);
      to->key = from->key;
      new (&to->value) Value(std::move(from->value));
      from->value.~Value();
    }
    return true;
  }

  // The table is full. It goes on only if it removed a third of the records.
  void Overflow() { added_ - size_ < size_ / 2 ? StepAside() : Drain(); }

  // Lets records pass for a while, longer each time, and then tries again.
  void StepAside() {
    aside_ = added_ * patience_;
    if (patience_ < 1024) patience_ *= 2;
    Drain();
  }

  void Drain() {
    constexpr size_t kPrefetchAhead = 64;
    for (Slot* slot = slots_; slot != slots_ + capacity_; ++slot) {
      slots_[(slot - slots_ + kPrefetchAhead) & (capacity_ - 1)].key.Prefetch();
      if (slot->key.high == 0) continue;
      Sink::Put(slot->key.bytes(), slot->value);
      slot->value.~Value();
      slot->key.high = 0;
    }
    folded_ += added_ - size_;
    size_ = added_ = extra_ = long_keys_size_ = 0;
  }

  char* const slot_space_;
  const size_t slot_space_size_;
  char* const long_keys_;
  const size_t extra_limit_;

  Slot* slots_ = nullptr;
  size_t capacity_ = 0;
  int shift_ = 0;
  size_t size_ = 0;
  size_t long_keys_size_ = 0;
  size_t extra_ = 0;    // Bytes outside the slots: long keys, and a bound on what values own.
  uint64_t added_ = 0;  // Since the last drain.
  uint64_t folded_ = 0;
  uint64_t aside_ = 0;  // Records still to let pass.
  uint64_t patience_ = 32;

  unsigned pending_count_ = 0;
  Pending pending_[kBatch];
  char pending_keys_[kBatchKeyBytes];
  char* pending_keys_end_ = pending_keys_;
};

}  // namespace mr::internal
