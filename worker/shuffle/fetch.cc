#include "worker/shuffle/fetch.h"

#include <absl/time/clock.h>

#include <algorithm>
#include <list>
#include <optional>

#include "worker/shuffle/answer.h"
#include "worker/shuffle/protocol.h"

namespace millrace {
namespace {

constexpr size_t kServersAtOnce = 4;
constexpr absl::Duration kPatience = absl::Seconds(15);
// A shorter answer shows the link's delay rather than its speed.
constexpr uint64_t kBytesToJudgeLink = 4 << 20;

}  // namespace

// All that is wanted from one server, a request at a time.
class Fetcher::Transfer {
 public:
  Transfer(Fetcher& fetcher, const pb::Task& task, const std::string& url,
           std::span<const uint32_t> maps, FetchSink& sink, Outcome& outcome)
      : fetcher_(fetcher), task_(task), url_(url), unasked_(maps), sink_(sink), outcome_(outcome) {
    Ask();
  }

  // Returns true once there is nothing more to wait for.
  bool Advance() {
    if (!call_->done()) return false;
    outcome_.wire_bytes += received_;
    if (const absl::Status status = Conclude(); !status.ok()) {
      Fail(status);
      return true;
    }
    JudgeLink();
    if (unasked_.empty()) return true;
    Ask();
    return false;
  }

 private:
  void Ask() {
    const auto maps =
        unasked_.first(std::min(unasked_.size(), shuffle_protocol::kMaxMapsPerRequest));
    unasked_ = unasked_.subspan(maps.size());
    call_.reset();
    attempts_.clear();
    for (const uint32_t map : maps) attempts_.push_back(task_.map_locations().attempts(map));
    const bool framed = fetcher_.slow_servers_.contains(url_);
    answer_.emplace(task_, maps, framed, sink_);
    received_ = 0;
    call_ = fetcher_.client_.Start({
        .method = "POST",
        .url = fmt::format("{}{}?job={}&partition={}&lz4={:d}", url_, shuffle_protocol::kPath,
                           task_.job_id(), task_.index(), framed),
        .headers = {"Authorization: Bearer " + task_.shuffle_token()},
        .body = {reinterpret_cast<const char*>(attempts_.data()),
                 attempts_.size() * sizeof(uint64_t)},
        .receive =
            [this](std::string_view bytes) {
              if (received_ == 0) first_byte_ = absl::Now();
              received_ += bytes.size();
              return answer_->Read(bytes);
            },
        .pinned_certificate = url_.starts_with("https:") ? task_.local().certificate() : "",
        .connect_timeout = kPatience,
        .stall_timeout = kPatience,
    });
  }

  absl::Status Conclude() {
    ASSIGN_OR_RETURN(const HttpResponse response, call_->Wait());
    if (!response.ok()) return Unavailable("it answered with HTTP status {}", response.code);
    if (!answer_->awaited().empty()) return Unavailable("its answer broke off");
    if (answer_->missing().empty()) return absl::OkStatus();
    unasked_ = {};  // The server is well, so the rest are not lost.
    return Unavailable("the output of map {} is missing or corrupt", answer_->missing().front());
  }

  void Fail(const absl::Status& cause) {
    if (answer_->sink_failed()) return outcome_.status.Update(cause);
    outcome_.status.Update(Unavailable("cannot fetch from {}: {}", url_, Message(cause)));
    for (const std::span<const uint32_t> lost :
         {std::span<const uint32_t>(answer_->missing()), answer_->awaited(), unasked_}) {
      outcome_.lost_maps.insert(outcome_.lost_maps.end(), lost.begin(), lost.end());
    }
  }

  void JudgeLink() {
    if (received_ < kBytesToJudgeLink) return;
    if (received_ < fetcher_.slow_link_ * absl::ToDoubleSeconds(absl::Now() - first_byte_)) {
      fetcher_.slow_servers_.insert(url_);
    } else {
      fetcher_.slow_servers_.erase(url_);
    }
  }

  Fetcher& fetcher_;
  const pb::Task& task_;
  const std::string& url_;
  std::span<const uint32_t> unasked_;
  FetchSink& sink_;
  Outcome& outcome_;

  std::vector<uint64_t> attempts_;  // The body of the request in flight.
  std::optional<AnswerReader> answer_;
  uint64_t received_ = 0;
  absl::Time first_byte_;
  std::unique_ptr<HttpCall> call_;
};

Fetcher::Outcome Fetcher::Fetch(const pb::Task& task, FetchSink& sink) {
  const pb::MapLocations& locations = task.map_locations();
  std::vector<std::vector<uint32_t>> maps_of(locations.urls_size());
  for (int map = 0; map < locations.servers_size(); ++map) {
    maps_of[locations.servers(map)].push_back(map);
  }

  Outcome outcome;
  std::list<Transfer> transfers;
  size_t started = 0;
  while (outcome.status.ok() && (started < maps_of.size() || !transfers.empty())) {
    while (started < maps_of.size() && transfers.size() < kServersAtOnce) {
      // Each reducer starts at another server, so that they do not all crowd one.
      const size_t server = (task.index() + started++) % maps_of.size();
      const std::string& url = locations.urls(server);
      if (url == task.local().shuffle_url() || maps_of[server].empty()) continue;
      transfers.emplace_back(*this, task, url, maps_of[server], sink, outcome);
    }
    client_.Poll();
    transfers.remove_if([](Transfer& transfer) { return transfer.Advance(); });
  }
  return outcome;
}

}  // namespace millrace
