#include "common/storage/remote_reader.h"

#include <algorithm>
#include <deque>

#include "common/storage/remote.h"
#include "common/storage/version.h"

namespace millrace {
namespace {

// How far past its likely end a range is fetched at first: enough for most last records.
constexpr uint64_t kOverrun = 64 << 10;

// There is no thread. While the caller parses, responses fill their sockets' buffers; while it
// waits for the first, the later ones are drained into memory.
class RemoteReader final : public Reader {
 public:
  RemoteReader(std::shared_ptr<HttpClient> client, RemoteFile file, const ReadRange& range)
      : client_(std::move(client)),
        file_(std::move(file)),
        asked_(range.begin),
        likely_end_(std::max(range.begin, range.likely_end)),
        eager_end_(std::min(range.end, likely_end_ + kOverrun)),
        end_(range.end) {}

  absl::StatusOr<size_t> Read(std::span<char> buffer) override {
    room_ = buffer;
    while (!room_.empty()) {
      RETURN_IF_ERROR(AskAhead());
      if (stretches_.empty()) break;
      Stretch& first = stretches_.front();
      if (first.taken < first.held.size()) {
        first.taken += Deliver(std::string_view(first.held).substr(first.taken));
        continue;
      }
      first.held.clear();
      first.taken = 0;

      if (!first.call->done()) {
        client_->Poll();
      } else if (first.next < first.end) {
        RETURN_IF_ERROR(AskAgain(first));
      } else {
        spare_ = std::move(first.held);
        stretches_.pop_front();
      }
    }
    return buffer.size() - room_.size();
  }

 private:
  // Part of the range, fetched by one request unless that breaks.
  struct Stretch {
    uint64_t next = 0;  // The first byte that has not arrived.
    uint64_t end = 0;
    std::string held;  // Bytes that arrived before the caller wanted them.
    size_t taken = 0;  // Of `held`.
    uint64_t call_begin = 0;
    std::unique_ptr<HttpCall> call;
    Backoff backoff;
  };

  absl::Status AskAhead() {
    // Past the likely end, each step doubles the distance from it.
    if (stretches_.empty() && asked_ >= eager_end_) {
      eager_end_ = std::min(end_, asked_ + std::max<uint64_t>(asked_ - likely_end_, room_.size()));
    }
    while (asked_ < eager_end_ && stretches_.size() < file_.requests_at_once) {
      uint64_t size = eager_end_ - asked_;
      if (size - std::min(size, kOverrun) > file_.request_size) size = file_.request_size;
      stretches_.push_back(
          {.next = asked_, .end = asked_ + size, .held = std::exchange(spare_, {})});
      if (absl::Status failure = Ask(stretches_.back()); !failure.ok()) {
        stretches_.pop_back();
        return failure;
      }
      asked_ += size;
    }
    return absl::OkStatus();
  }

  absl::Status Ask(Stretch& stretch) {
    ASSIGN_OR_RETURN(HttpRequest request, file_.request(stretch.next, stretch.end));
    request.receive = [this, &stretch](std::string_view bytes) { return Receive(stretch, bytes); };
    stretch.call_begin = stretch.next;
    stretch.call = client_->Start(std::move(request));
    return absl::OkStatus();
  }

  absl::Status Receive(Stretch& stretch, std::string_view bytes) {
    if (bytes.size() > stretch.end - stretch.next) {
      return Invalid("{}: the server sent more than it was asked for", file_.path);
    }
    stretch.next += bytes.size();
    if (&stretch == &stretches_.front() && stretch.held.empty())
      bytes.remove_prefix(Deliver(bytes));
    if (!bytes.empty()) {
      stretch.held += bytes;
      stretch.call->PauseReceiving();
    }
    return absl::OkStatus();
  }

  // Returns how many of the bytes fitted.
  size_t Deliver(std::string_view bytes) {
    const size_t size = bytes.copy(room_.data(), room_.size());
    room_ = room_.subspan(size);
    return size;
  }

  // The stretch's call has ended short.
  absl::Status AskAgain(Stretch& stretch) {
    const absl::StatusOr<HttpResponse> response = stretch.call->Wait();
    const bool advanced = stretch.next > stretch.call_begin;
    if (advanced) stretch.backoff = {};
    if (response.ok() && response->ok()) return advanced ? Ask(stretch) : FileShrank(file_.path);

    const absl::Status failure = response.ok() ? file_.explain(*response) : response.status();
    if (absl::IsUnavailable(failure) && stretch.backoff.Wait()) return Ask(stretch);
    return absl::IsUnavailable(response.status()) ? About(file_.path, failure) : failure;
  }

  const std::shared_ptr<HttpClient> client_;
  const RemoteFile file_;
  uint64_t asked_;  // Stretches have been made up to here.
  const uint64_t likely_end_;
  uint64_t eager_end_;
  const uint64_t end_;

  std::deque<Stretch> stretches_;
  std::span<char> room_;  // What is still empty of the caller's buffer.
  std::string spare_;     // Memory for the next stretch to hold its bytes in.
};

}  // namespace

std::unique_ptr<Reader> ReadRemote(std::shared_ptr<HttpClient> client, RemoteFile file,
                                   const ReadRange& range) {
  return std::make_unique<RemoteReader>(std::move(client), std::move(file), range);
}

}  // namespace millrace
