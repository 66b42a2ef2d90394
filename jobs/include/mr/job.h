// The Millrace job SDK. A job is one struct, registered with MR_JOB; docs/writing-jobs.md is the
// guide. Only Map is required:
//
//   using Key = ...;      Without it there is no reduce step, and Map's `out` is an mr::Output.
//   using Value = ...;    Without it, Emit takes a key alone.
//   using Input = ...;    A format from mr/input.h or mr/table.h. By default, lines.
//
//   void Map(Record record, mr::Emitter<Job>& out);
//   static void Combine(Value& total, Value more);    An associative fold.
//   int Partition(Key key, int reducers);
//   void Reduce(Key key, mr::Values<Value>& values, mr::Output& out);
//   void Reduce(Key key, Value total, mr::Output& out);    The form that goes with Combine.
//   void Write(Key key, Value value, mr::Output& out);     Prints a record, if there is no Reduce.
//   void BeginMap(out), EndMap(out), BeginReduce(out), EndReduce(out);    `out` may be left out.
//
//   static constexpr bool kTotalOrder = true;    The parts are sorted as a whole.
//   static constexpr bool kSortValues = true;    A key's values ascend.
//   static constexpr int kReducers = 1;
//
// Members of type mr::Param, mr::SideFile, mr::InputTag and mr::Counter declare themselves.
#pragma once

#include <mr/codec.h>
#include <mr/emitter.h>
#include <mr/input.h>
#include <mr/internal/plugin.h>
#include <mr/output.h>
#include <mr/param.h>
#include <mr/pattern.h>
#include <mr/task.h>
#include <mr/text.h>
#include <mr/values.h>
#include <mr/words.h>

// Makes this file a plugin that holds the job `Job`.
#ifndef MR_JOB
#define MR_JOB(Job, name, help)                                                               \
  extern "C" [[gnu::visibility("default")]] const ::mr::abi::Plugin* millrace_plugin() {      \
    static constexpr ::mr::abi::Plugin kPlugin = ::mr::internal::MakePlugin<Job>(name, help); \
    return &kPlugin;                                                                          \
  }                                                                                           \
  static_assert(true)
#endif
