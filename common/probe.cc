#include "common/probe.h"

#include <absl/cleanup/cleanup.h>
#include <netdb.h>
#include <sys/socket.h>

#include <cstring>

#include "common/file.h"
#include "common/openssl.h"

namespace millrace {
namespace {

using openssl::Owned;

constexpr timeval kPatience = {.tv_sec = 2, .tv_usec = 0};

// An error is only the reason.
absl::StatusOr<File> Connect(const Address& address) {
  addrinfo hints = {};
  hints.ai_socktype = SOCK_STREAM;
  addrinfo* found = nullptr;
  const std::string port = std::to_string(address.port);
  if (const int error = getaddrinfo(address.host.c_str(), port.c_str(), &hints, &found)) {
    return Unavailable("{}", gai_strerror(error));
  }
  const absl::Cleanup free = [&] { freeaddrinfo(found); };
  int error = 0;
  for (const addrinfo* entry = found; entry != nullptr; entry = entry->ai_next) {
    File connection(socket(entry->ai_family, SOCK_STREAM | SOCK_CLOEXEC, 0), address.ToString());
    for (const int timeout : {SO_SNDTIMEO, SO_RCVTIMEO}) {
      setsockopt(connection.fd(), SOL_SOCKET, timeout, &kPatience, sizeof kPatience);
    }
    if (connect(connection.fd(), entry->ai_addr, entry->ai_addrlen) == 0) return connection;
    error = errno == EINPROGRESS ? ETIMEDOUT : errno;
  }
  return Unavailable("{}", strerror(error));
}

// Null if the peer shows none. It is not verified, and nothing of ours is shown to it.
Owned<X509> PeerCertificate(const File& connection) {
  const Owned<SSL_CTX> context(SSL_CTX_new(TLS_client_method()));
  const Owned<SSL> session(SSL_new(context.get()));
  SSL_set_fd(session.get(), connection.fd());
  SSL_connect(session.get());
  return Owned<X509>(SSL_get1_peer_certificate(session.get()));
}

}  // namespace

absl::Status ProbeMaster(const Address& address, const Credentials& credentials) {
  const absl::StatusOr<File> connection = Connect(address);
  if (!connection.ok()) {
    return Unavailable("no master answers at {} ({}); start mr-master there, or correct --master",
                       address.ToString(), Message(connection.status()));
  }
  const Owned<X509> theirs = PeerCertificate(*connection);
  if (!theirs) {
    return Unavailable(
        "{} is open but does not answer as a master: either the master is frozen, or that is "
        "another port than its --listen one, such as its status page's",
        address.ToString());
  }
  if (X509_cmp(theirs.get(), openssl::ParseCertificate(credentials.certificate).get()) != 0) {
    return absl::UnauthenticatedError(fmt::format(
        "the master at {} does not accept these credentials; copy the file `credentials` from its "
        "state folder, and name it with --credentials",
        address.ToString()));
  }
  return absl::OkStatus();
}

}  // namespace millrace
