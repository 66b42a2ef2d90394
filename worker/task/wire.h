// How a worker and its mr-task child are connected. proto/child.proto has the messages.
#pragma once

#include <google/protobuf/message_lite.h>

#include <csignal>
#include <string>

#include "common/file.h"
#include "common/status.h"

namespace millrace {

// The child's descriptors. Its standard output and error are the attempt's log.
inline constexpr int kChildSocketFd = 3;
inline constexpr int kLastRecordFd = 4;  // A dying child writes here which record it was on.

// Makes a child write its last record and die.
inline constexpr int kGiveUpSignal = SIGTERM;

// Carries messages over a stream socket, each after its 4-byte length. One thread may send while
// another receives.
class Wire {
 public:
  explicit Wire(File socket) : socket_(std::move(socket)) {}

  int fd() const { return socket_.fd(); }

  absl::Status Send(const google::protobuf::MessageLite& message) const;

  // Waits for some bytes. The end of the stream is an error.
  absl::Status Fill();
  // Returns false if Fill has not yet brought a whole message.
  absl::StatusOr<bool> Take(google::protobuf::MessageLite& message);
  // Waits for a whole message.
  absl::Status Receive(google::protobuf::MessageLite& message);

 private:
  File socket_;
  std::string received_;
};

}  // namespace millrace
