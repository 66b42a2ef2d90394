// What the SDK finds in a job's struct. A hook is found by its name alone, so that a wrong
// signature is an error and not a hook left out.
#pragma once

#include <mr/codec.h>
#include <mr/input.h>
#include <mr/output.h>
#include <mr/record.h>

namespace mr::internal {

// NOLINTBEGIN(bugprone-macro-parentheses)

// Defines NAMEOf<Job>: the job's member type of that name, or else `Default`.
#define MR_MEMBER_TYPE(Name, Default) \
  template <class Job>                \
  typename Job::Name Find##Name(int); \
  template <class Job>                \
  Default Find##Name(...);            \
  template <class Job>                \
  using Name##Of = decltype(Find##Name<Job>(0))

// Defines NAME<Job>: the job's constant of that name, or else `fallback`.
#define MR_MEMBER_CONSTANT(name, fallback) \
  template <class Job>                     \
  inline constexpr auto name = fallback;   \
  template <class Job>                     \
    requires requires { Job::name; }       \
  inline constexpr auto name<Job> = static_cast<decltype(fallback)>(Job::name)

// Defines HasNAME<Job>. A name that both bases have is ambiguous, which finds overloads, templates
// and private members too.
#define MR_MEMBER_HOOK(Name)               \
  struct With##Name {                      \
    int Name;                              \
  };                                       \
  template <class Job>                     \
  struct Probe##Name : Job, With##Name {}; \
  template <class Job>                     \
  concept Has##Name = !requires { &Probe##Name<Job>::Name; }

// NOLINTEND(bugprone-macro-parentheses)

MR_MEMBER_TYPE(Key, None);
MR_MEMBER_TYPE(Value, None);
MR_MEMBER_TYPE(Input, Lines);

MR_MEMBER_CONSTANT(kTotalOrder, false);
MR_MEMBER_CONSTANT(kSortValues, false);
MR_MEMBER_CONSTANT(kOpenSideFiles, false);
MR_MEMBER_CONSTANT(kSortBuffer, false);
MR_MEMBER_CONSTANT(kReducers, 0U);
MR_MEMBER_CONSTANT(kRecordSize, 0U);

MR_MEMBER_HOOK(BeginMap);
MR_MEMBER_HOOK(Map);
MR_MEMBER_HOOK(EndMap);
MR_MEMBER_HOOK(Combine);
MR_MEMBER_HOOK(Partition);
MR_MEMBER_HOOK(BeginReduce);
MR_MEMBER_HOOK(Reduce);
MR_MEMBER_HOOK(Write);
MR_MEMBER_HOOK(EndReduce);

#undef MR_MEMBER_TYPE
#undef MR_MEMBER_CONSTANT
#undef MR_MEMBER_HOOK

template <class Job>
concept MapOnly = !requires { typename Job::Key; };

template <class Job>
concept HasValue = !std::is_same_v<ValueOf<Job>, None>;

// A sorted value follows its key in the sort order, so the key must mark its own end.
template <class Job>
inline constexpr bool kKeyIsLast = !kSortValues<Job>;

template <class Job>
inline constexpr abi::Layout kLayout = {Codec<KeyOf<Job>>::kWidth, Codec<ValueOf<Job>>::kWidth,
                                        kSortValues<Job>};

// Whether the type refers to text that it does not own.
template <class T>
inline constexpr bool kBorrows = std::is_same_v<T, std::string_view>;
template <class T>
inline constexpr bool kBorrows<Desc<T>> = kBorrows<T>;
template <class T>
inline constexpr bool kBorrows<std::vector<T>> = kBorrows<T>;
template <Compound T>
inline constexpr bool kBorrows<T> = []<class... Ts>(std::tuple<Ts&...>*) {
  return (kBorrows<Ts> || ...);
}(static_cast<decltype(internal::Tie(std::declval<T>()))*>(nullptr));

template <class Job>
concept CanWrite =
    HasWrite<Job> || (Printable<KeyOf<Job>> && (!HasValue<Job> || Printable<ValueOf<Job>>));

// Writes one final record, through the job's Write if it has one.
template <class Job>
MR_INLINE void WriteRecord(Job& job, const KeyOf<Job>& key, const ValueOf<Job>& value,
                           Output& out) {
  if constexpr (!CanWrite<Job>) {
    Fail("this job cannot run without its reduce step");
  } else if constexpr (!HasWrite<Job>) {
    if constexpr (HasValue<Job>) {
      out.Write(key, value);
    } else {
      out.Write(key);
    }
  } else if constexpr (requires { job.Write(key, value, out); }) {
    job.Write(key, value, out);
  } else if constexpr (!HasValue<Job> && requires { job.Write(key, out); }) {
    job.Write(key, out);
  } else {
    static_assert(!HasWrite<Job>, "expected: void Write(Key key, Value value, mr::Output& out)");
  }
}

}  // namespace mr::internal
