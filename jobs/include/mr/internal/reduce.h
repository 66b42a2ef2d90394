// The record loops of a reduce task.
#pragma once

#include <mr/internal/traits.h>
#include <mr/output.h>
#include <mr/values.h>

#include <string>

namespace mr::internal {

// For a job with no Reduce or Combine, in which each record is written as it comes.
template <class Job>
void WriteRecords(Job& job, Output& out) {
  constexpr size_t kPrefetchAhead = 8;
  Scratch key_scratch;
  Scratch value_scratch;
  size_t* const position = host->position;
  for (abi::Batch batch; (batch = host->next_batch(host->self)).count != 0;) {
    for (size_t i = 0; i < batch.count; ++i) {
      SetPosition(position, i);
      if (i + kPrefetchAhead < batch.count) __builtin_prefetch(batch.records[i + kPrefetchAhead]);
      const abi::Record record = abi::ParseRecord(batch.records[i], kLayout<Job>);
      WriteRecord(job, Decode<KeyOf<Job>>(record.key(), key_scratch, kKeyIsLast<Job>),
                  Decode<ValueOf<Job>>(record.value(), value_scratch), out);
      OutputAccess::Advance(out, 1);
    }
  }
}

template <class Job>
MR_INLINE void ReduceKey(Job& job, const KeyOf<Job>& key, Values<ValueOf<Job>>& values,
                         Output& out) {
  if constexpr (HasCombine<Job>) {
    auto next = values.begin();
    ValueOf<Job> total = *next;
    for (++next; next != values.end(); ++next) Job::Combine(total, *next);
    if constexpr (requires { job.Reduce(key, total, out); }) {
      job.Reduce(key, total, out);
    } else {
      static_assert(!HasReduce<Job>,
                    "with Combine, expected: void Reduce(Key key, Value total, mr::Output& out)");
      WriteRecord(job, key, total, out);
    }
  } else if constexpr (requires { job.Reduce(key, values, out); }) {
    job.Reduce(key, values, out);
  } else {
    static_assert(!HasReduce<Job>,
                  "expected: void Reduce(Key key, mr::Values<Value>& values, mr::Output& out)");
  }
}

template <class Job>
void ReduceKeys(Job& job, Output& out) {
  using Key = KeyOf<Job>;
  Groups groups(kLayout<Job>);
  Values<ValueOf<Job>> values(groups);
  Scratch scratch;
  std::string hottest;
  uint64_t hottest_size = 0;
  while (groups.NextKey()) {
    ReduceKey(job, Decode<Key>(groups.key(), scratch, kKeyIsLast<Job>), values, out);
    while (groups.has_value()) groups.NextValue();
    OutputAccess::Advance(out, groups.size());
    if (groups.size() > hottest_size) {
      hottest_size = groups.size();
      hottest = groups.key();
    }
  }
  if (hottest_size == 0) return;
  if constexpr (Printable<Key>) hottest = ToString(Decode<Key>(hottest, scratch, kKeyIsLast<Job>));
  host->hottest_key(host->self, std::string_view(hottest), hottest_size);
}

template <class Job>
void RunReduce(Job& job) {
  Output out = OutputAccess::OpenPart();
  if constexpr (requires { job.BeginReduce(out); }) {
    job.BeginReduce(out);
  } else if constexpr (requires { job.BeginReduce(); }) {
    job.BeginReduce();
  } else {
    static_assert(!HasBeginReduce<Job>, "expected: void BeginReduce(mr::Output& out)");
  }
  if constexpr (HasCombine<Job> || HasReduce<Job>) {
    ReduceKeys(job, out);
  } else {
    WriteRecords(job, out);
  }
  if constexpr (requires { job.EndReduce(out); }) {
    job.EndReduce(out);
  } else if constexpr (requires { job.EndReduce(); }) {
    job.EndReduce();
  } else {
    static_assert(!HasEndReduce<Job>, "expected: void EndReduce(mr::Output& out)");
  }
}

}  // namespace mr::internal
