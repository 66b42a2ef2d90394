#include "worker/task/wire.h"

#include <unistd.h>

#include <cstring>

namespace millrace {
namespace {

using Length = uint32_t;

}  // namespace

absl::Status Wire::Send(const google::protobuf::MessageLite& message) const {
  std::string frame(sizeof(Length), '\0');
  message.AppendToString(&frame);
  const Length length = frame.size() - sizeof(Length);
  memcpy(frame.data(), &length, sizeof length);
  return socket_.Write(frame);
}

absl::Status Wire::Fill() {
  char buffer[1 << 16];
  const ssize_t size = TEMP_FAILURE_RETRY(read(fd(), buffer, sizeof buffer));
  if (size < 0) return SystemError("cannot read {}", socket_.path());
  if (size == 0) return Unavailable("{} was closed", socket_.path());
  received_.append(buffer, size);
  return absl::OkStatus();
}

absl::StatusOr<bool> Wire::Take(google::protobuf::MessageLite& message) {
  Length length = 0;
  if (received_.size() < sizeof length) return false;
  memcpy(&length, received_.data(), sizeof length);
  if (received_.size() - sizeof length < length) return false;
  if (!message.ParseFromArray(received_.data() + sizeof length, length)) {
    return Unavailable("{} carried a garbled message", socket_.path());
  }
  received_.erase(0, sizeof length + length);
  return true;
}

absl::Status Wire::Receive(google::protobuf::MessageLite& message) {
  while (true) {
    ASSIGN_OR_RETURN(const bool whole, Take(message));
    if (whole) return absl::OkStatus();
    RETURN_IF_ERROR(Fill());
  }
}

}  // namespace millrace
