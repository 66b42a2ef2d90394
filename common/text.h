// Text for people to read.
#pragma once

#include <absl/time/time.h>

#include <cstdint>
#include <string>
#include <string_view>

namespace millrace {

// "512 B", "1.5 KiB", "340 MiB".
std::string FormatBytes(uint64_t bytes);

// "1,234,567".
std::string FormatCount(int64_t count);

// "1 file", "2,000 files".
std::string FormatCount(int64_t count, std::string_view noun);

// "40 ms", "2.5 s", "3 min 20 s", "1 h 5 min".
std::string FormatTimeSpan(absl::Duration duration);

// Makes users' bytes safe to show: control characters, and bytes that are not UTF-8, become \xNN.
// Tabs and line feeds stay.
std::string Printable(std::string_view bytes);

// The same, on one line and cut to about `limit` bytes.
std::string PrintableLine(std::string_view bytes, size_t limit = 200);

}  // namespace millrace
