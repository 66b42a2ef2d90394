// Turns a job's struct into an abi::Plugin.
#pragma once

#include <mr/abi.h>
#include <mr/internal/map.h>
#include <mr/internal/reduce.h>
#include <mr/internal/traits.h>

#include <exception>
#include <string_view>

namespace mr::internal {

// Runs job code. If it throws, calls report(fault, message) and returns false.
bool Guard(auto code, auto report) noexcept {
  using namespace std::string_view_literals;
  try {
    code();
    return true;
  } catch (const Stop&) {
    return false;
  } catch (const Error& error) {
    report(error.fault, error.reason);
  } catch (const std::bad_alloc&) {
    report(abi::Fault::kAttempt, "the job ran out of memory (std::bad_alloc)"sv);
  } catch (const std::exception& error) {
    report(abi::Fault::kAttempt, error.what());
  } catch (...) {
    report(abi::Fault::kAttempt, "the job threw something that is not a std::exception"sv);
  }
  return false;
}

// For an error that has unwound the record loop, which can no longer go on past a bad record.
inline void ReportToHost(abi::Fault fault, std::string_view message) {
  host->fault(host->self, fault == abi::Fault::kBadRecord ? abi::Fault::kRefusedRecord : fault,
              message);
}

template <class Job>
inline Job* running_job = nullptr;

template <class Job>
void Run(const abi::Host* attempt) {
  host = attempt;
  input_tags = 0;
  const auto run = [] {
    struct Owner {  // On the heap, since a job may hold large arrays.
      Job* job;
      ~Owner() { delete job; }
    } owner{new Job()};  // As a member's initialiser, GCC 12 would leak it if it threw.
    running_job<Job> = owner.job;
    if (!host->is_reduce) return RunMap(*owner.job);
    if constexpr (!MapOnly<Job>) RunReduce(*owner.job);
  };
  Guard(run, ReportToHost);
  host = nullptr;
}

template <class Job>
bool Partition(const char* const* records, size_t count, uint32_t* partitions) {
  const auto partition = [&] {
    Scratch scratch;
    for (size_t i = 0; i < count; ++i) {
      const std::string_view key = abi::ParseRecord(records[i], kLayout<Job>).key();
      partitions[i] = running_job<Job>->Partition(Decode<KeyOf<Job>>(key, scratch, kKeyIsLast<Job>),
                                                  static_cast<int>(host->reducers));
    }
  };
  return Guard(partition, ReportToHost);
}

template <class Job>
MR_COLD void Describe(const abi::Declarations* to) {
  declarations = to;
  const auto hook = [](bool found, std::string_view name) {
    if (found) Declare({abi::Declaration::kHook, name, {}, {}, false});
  };
  hook(HasBeginMap<Job>, "BeginMap");
  hook(HasMap<Job>, "Map");
  hook(HasEndMap<Job>, "EndMap");
  hook(HasCombine<Job>, "Combine");
  hook(HasPartition<Job>, "Partition");
  hook(kSortValues<Job>, "kSortValues");
  hook(HasBeginReduce<Job>, "BeginReduce");
  hook(HasReduce<Job>, "Reduce");
  hook(HasWrite<Job>, "Write");
  hook(HasEndReduce<Job>, "EndReduce");
  const auto make_members = [] {
    delete new Job();
    delete new InputOf<Job>();
  };
  Guard(make_members, [](abi::Fault, std::string_view message) {
    Declare({abi::Declaration::kError, {}, message, {}, false});
  });
  declarations = nullptr;
}

template <class Job>
concept GoodCombine = !HasCombine<Job> || requires(ValueOf<Job>& total, ValueOf<Job>&& more) {
  { Job::Combine(total, std::move(more)) } -> std::same_as<void>;
  // It would accept a temporary if it took the total by value or as const, and so lost the result.
  requires !requires { Job::Combine(std::move(total), std::move(more)); };
};

template <class Job>
concept GoodPartition = !HasPartition<Job> || requires(Job& job, const KeyOf<Job>& key) {
  { job.Partition(key, 1) } -> std::integral;
};

template <class Job>
constexpr abi::Plugin MakePlugin(std::string_view name, std::string_view help) {
  constexpr bool kEncodable = Encodable<KeyOf<Job>> && Encodable<ValueOf<Job>>;
  static_assert(HasMap<Job>, "a job needs a Map");
  static_assert(kEncodable, "Key and Value need an mr::Codec; see mr/codec.h");
  static_assert(GoodCombine<Job>, "expected: static void Combine(Value& total, Value more)");
  static_assert(GoodPartition<Job>, "expected: int Partition(Key key, int reducers)");
  static_assert(!HasCombine<Job> || !kBorrows<ValueOf<Job>>,
                "a Value under Combine must own its text: use std::string");
  static_assert(!HasCombine<Job> || !kSortValues<Job>, "Combine leaves no values to sort");
  static_assert(!HasCombine<Job> || !kSortBuffer<Job>, "Combine leaves no room for a SortBuffer");
  static_assert(!HasPartition<Job> || !kTotalOrder<Job>, "kTotalOrder picks the partitions itself");
  static_assert(!MapOnly<Job> || !(HasCombine<Job> || HasReduce<Job> || HasWrite<Job>),
                "a job with Combine, Reduce or Write needs `using Key = ...;`");
  static_assert(MapOnly<Job> || HasReduce<Job> || CanWrite<Job> || !kEncodable,
                "Key and Value cannot be printed: add Write or Reduce, or an mr::Text");
  abi::Plugin plugin;
  if constexpr (HasMap<Job> && kEncodable && GoodCombine<Job> && GoodPartition<Job>) {
    static_assert(MapOnly<Job> || kLayout<Job>.key_width != 0 || kLayout<Job>.value_width != 0,
                  "a record needs a Key or a Value");
    plugin.name = name;
    plugin.help = help;
    plugin.layout = kLayout<Job>;
    plugin.map_only = MapOnly<Job>;
    plugin.total_order = kTotalOrder<Job>;
    plugin.groups = HasCombine<Job> || HasReduce<Job>;
    plugin.combines = HasCombine<Job>;
    plugin.buffers = kSortBuffer<Job>;
    plugin.open_side_files = kOpenSideFiles<Job>;
    plugin.reducers = kReducers<Job>;
    plugin.record_size = kRecordSize<InputOf<Job>>;
    plugin.describe = Describe<Job>;
    plugin.run = Run<Job>;
    if constexpr (HasPartition<Job>) plugin.partition = Partition<Job>;
  }
  return plugin;
}

}  // namespace mr::internal
