// A host and a port.
#pragma once

#include <string>
#include <string_view>

#include "common/status.h"

namespace millrace {

inline constexpr int kDefaultMasterPort = 7070;

struct Address {
  // Reads HOST:PORT, [IPV6]:PORT, HOST, :PORT or PORT. What is left out comes from `defaults`.
  static absl::StatusOr<Address> Parse(std::string_view text, const Address& defaults);

  // HOST:PORT, with brackets round an IPv6 host.
  std::string ToString() const;
  bool IsLoopback() const;
  // It stands for every interface, so nobody can be told to connect to it.
  bool IsWildcard() const;

  std::string host;
  int port = 0;
};

// This machine's name.
std::string HostName();

}  // namespace millrace
