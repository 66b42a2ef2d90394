// The record loop of a map task.
#pragma once

#include <mr/emitter.h>
#include <mr/input.h>
#include <mr/internal/traits.h>

namespace mr::internal {

// Marked hot, or GCC optimises it for size whenever a format's Open always runs cold code.
template <class Job, class Out>
[[gnu::noinline, gnu::hot]] void MapBlock(Job& job, InputOf<Job>& format, Out& out) {
  const abi::Block block = current_block;
  size_t* const position = host->position;
  const auto visit = [&](auto&&... record) __attribute__((always_inline)) {
    if constexpr (requires { job.Map(record..., out); }) {
      job.Map(record..., out);
    } else if constexpr (MapOnly<Job>) {
      static_assert(!MapOnly<Job>, "with no Key, expected: void Map(Record, mr::Output& out)");
    } else {
      static_assert(MapOnly<Job>, "expected: void Map(Record, mr::Emitter<Job>& out)");
    }
  };
  for (size_t i = 0; i < block.count; ++i) {
    SetPosition(position, i);
    const std::string_view text(block.text + block.starts[i], block.ends[i] - block.starts[i]);
    try {
      format.Read(Line(text, block.first_index + i), visit);
    } catch (const Error& error) {
      OrStop(host->fault(host->self, error.fault, std::string_view(error.reason)));
    }
  }
}

template <class Job, class Out>
void MapSplit(Job& job, Out& out) {
  current_file = host->next_file(host->self);
  if constexpr (requires { job.BeginMap(out); }) {
    job.BeginMap(out);
  } else if constexpr (requires { job.BeginMap(); }) {
    job.BeginMap();
  } else {
    static_assert(!HasBeginMap<Job>, "expected: void BeginMap(), or with Map's `out`");
  }
  while (current_file != nullptr) {
    const InputFile file(*current_file);
    InputOf<Job> format;
    format.Open(file);
    while (host->next_block(host->self, &current_block)) MapBlock(job, format, out);
    format.Close();
    current_file = host->next_file(host->self);
  }
  if constexpr (requires { job.EndMap(out); }) {
    job.EndMap(out);
  } else if constexpr (requires { job.EndMap(); }) {
    job.EndMap();
  } else {
    static_assert(!HasEndMap<Job>, "expected: void EndMap(), or with Map's `out`");
  }
}

template <class Job>
void RunMap(Job& job) {
  if constexpr (MapOnly<Job>) {
    Output out = OutputAccess::OpenPart();
    MapSplit(job, out);
  } else {
    Emitter<Job> out(job);
    MapSplit(job, out);
    out.Finish();
  }
}

}  // namespace mr::internal
