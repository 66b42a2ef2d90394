#include "common/address.h"

#include <absl/strings/ascii.h>
#include <absl/strings/numbers.h>
#include <arpa/inet.h>
#include <unistd.h>

#include <algorithm>
#include <climits>

namespace millrace {
namespace {

bool IsHostCharacter(char c) {
  return absl::ascii_isalnum(c) || std::string_view(".-_:%").find(c) != std::string_view::npos;
}

}  // namespace

absl::StatusOr<Address> Address::Parse(std::string_view text, const Address& defaults) {
  std::string_view host = text;
  std::string port;
  if (std::ranges::all_of(text, absl::ascii_isdigit)) {
    host = "";
    port = text;
  } else if (const size_t colon = text.rfind(':'); colon != text.npos && !text.ends_with(']')) {
    host = text.substr(0, colon);
    port = text.substr(colon + 1);
  }
  const bool bracketed = host.starts_with('[') && host.ends_with(']');
  if (bracketed) host = host.substr(1, host.size() - 2);

  Address address = defaults;
  if (!host.empty()) address.host = host;
  const bool host_ok = !address.host.empty() && std::ranges::all_of(host, IsHostCharacter) &&
                       (bracketed || host.find(':') == host.npos);
  const bool port_ok = port.empty() || absl::SimpleAtoi(port, &address.port);
  if (!host_ok || !port_ok || address.port < 0 || address.port > 65535) {
    return Invalid("'{}' is not an address; write HOST:PORT, such as 10.0.0.5:7070 or [::1]:7070",
                   text);
  }
  return address;
}

std::string Address::ToString() const {
  if (host.find(':') != std::string::npos) return fmt::format("[{}]:{}", host, port);
  return fmt::format("{}:{}", host, port);
}

bool Address::IsLoopback() const {
  in_addr ip;
  if (inet_pton(AF_INET, host.c_str(), &ip) == 1) return ntohl(ip.s_addr) >> 24 == IN_LOOPBACKNET;
  return host == "localhost" || host == "::1";
}

bool Address::IsWildcard() const { return host == "0.0.0.0" || host == "::"; }

std::string HostName() {
  char name[HOST_NAME_MAX + 1] = {};
  return gethostname(name, HOST_NAME_MAX) == 0 ? name : "localhost";
}

}  // namespace millrace
