// The names of the counters that the engine keeps. A job's own counters have a "job/" prefix.
#pragma once

namespace millrace::counters {

inline constexpr char kMapInputRecords[] = "map_input_records";
inline constexpr char kMapInputBytes[] = "map_input_bytes";
// As emitted, before any combining.
inline constexpr char kMapOutputRecords[] = "map_output_records";
// As written for the reducers.
inline constexpr char kMapOutputBytes[] = "map_output_bytes";
// Written to disk because a task's memory was full, on either side.
inline constexpr char kSpilledBytes[] = "spilled_bytes";
// Fetched from other workers, as sent over the wire.
inline constexpr char kShuffleHttpBytes[] = "shuffle_http_bytes";
// Read from the reducer's own worker's disk.
inline constexpr char kShuffleLocalBytes[] = "shuffle_local_bytes";
inline constexpr char kReduceInputRecords[] = "reduce_input_records";
// A reducer's partition size.
inline constexpr char kReduceInputBytes[] = "reduce_input_bytes";
inline constexpr char kOutputRecords[] = "output_records";
inline constexpr char kOutputBytes[] = "output_bytes";
inline constexpr char kBadRecords[] = "bad_records";
inline constexpr char kCpuMs[] = "cpu_ms";

inline constexpr char kJobPrefix[] = "job/";

// The most counters that a job may have, and the longest name.
inline constexpr int kMaxJobCounters = 1000;
inline constexpr int kMaxNameSize = 256;

}  // namespace millrace::counters
