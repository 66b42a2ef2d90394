#include "worker/shuffle/server.h"

#include <absl/container/flat_hash_map.h>
#include <absl/strings/numbers.h>
#include <absl/synchronization/mutex.h>
#include <fcntl.h>
#include <lz4.h>
#include <mr/bytes.h>

#include <algorithm>
#include <deque>

#include "common/crypto.h"
#include "common/file.h"
#include "common/http/server.h"
#include "worker/shuffle/map_file.h"
#include "worker/shuffle/paths.h"
#include "worker/shuffle/protocol.h"

namespace millrace {
namespace {

using shuffle_protocol::FrameHeader;

// The answer to one request. It holds one file open at a time.
class PartitionStream {
 public:
  struct Source {
    std::string path;
    RowId id;
  };

  explicit PartitionStream(std::deque<Source> sources) : sources_(std::move(sources)) {}

  absl::StatusOr<size_t> operator()(std::span<char> buffer) {
    std::span<char> room = buffer;
    while (!room.empty()) {
      size_t size = 0;
      if (!header_.empty()) {
        size = header_.copy(room.data(), room.size());
        header_.erase(0, size);
      } else if (!runs_.empty()) {
        ASSIGN_OR_RETURN(size, ReadRun(room));
      } else if (!sources_.empty()) {
        OpenNext();
      } else {
        break;
      }
      room = room.subspan(size);
    }
    return buffer.size() - room.size();
  }

 private:
  void OpenNext() {
    const std::string row = Open(sources_.front()).value_or("");
    sources_.pop_front();
    header_.resize(sizeof(uint32_t));
    mr::Store<uint32_t>(header_.data(), row.size());
    header_ += row;
  }

  absl::StatusOr<std::string> Open(const Source& source) {
    ASSIGN_OR_RETURN(File file, File::Open(source.path, O_RDONLY));
    ASSIGN_OR_RETURN(const IndexRow row, ReadRow(file, source.id));
    file_ = std::make_shared<File>(std::move(file));
    runs_.assign(row.runs.begin(), row.runs.end());
    return EncodeRow(row, source.id);
  }

  absl::StatusOr<size_t> ReadRun(std::span<char> room) {
    Extent& run = runs_.front();
    const size_t wanted = std::min<uint64_t>(run.size, room.size());
    ASSIGN_OR_RETURN(const size_t size, file_->ReadAt(run.offset, room.first(wanted)));
    if (size < wanted) return Unavailable("{} has shrunk", file_->path());
    run = {run.offset + size, run.size - size};
    if (run.size == 0) runs_.pop_front();
    return size;
  }

  std::deque<Source> sources_;
  std::string header_;
  std::shared_ptr<File> file_;  // Shared only because a Pull must be copyable.
  std::deque<Extent> runs_;
};

// Packs a stream into frames, and rests from compressing when that saves little.
class FramedStream {
 public:
  explicit FramedStream(HttpServer::Pull plain) : plain_(std::move(plain)) {}

  absl::StatusOr<size_t> operator()(std::span<char> buffer) {
    if (sent_ == frame_.size()) RETURN_IF_ERROR(NextFrame());
    const size_t size = frame_.copy(buffer.data(), buffer.size(), sent_);
    sent_ += size;
    return size;
  }

 private:
  static constexpr int kRestFrames = 16;

  absl::Status NextFrame() {
    input_.resize(shuffle_protocol::kMaxFrameSize);
    ASSIGN_OR_RETURN(const size_t size, plain_(input_));
    sent_ = 0;
    frame_.resize(size == 0 ? 0 : sizeof(FrameHeader) + size);
    if (size == 0) return absl::OkStatus();

    char* const body = frame_.data() + sizeof(FrameHeader);
    size_t stored = 0;
    if (resting_ > 0) {
      --resting_;
    } else {
      stored = LZ4_compress_default(input_.data(), body, size, size / 8 * 7);
      if (stored == 0) resting_ = kRestFrames;
    }
    if (stored == 0) stored = input_.copy(body, size);
    mr::Store(frame_.data(), FrameHeader{uint32_t(size), uint32_t(stored)});
    frame_.resize(sizeof(FrameHeader) + stored);
    return absl::OkStatus();
  }

  HttpServer::Pull plain_;
  std::string input_;
  std::string frame_;
  size_t sent_ = 0;
  int resting_ = 0;
};

class HttpShuffleServer : public ShuffleServer {
 public:
  absl::Status Listen(Options options) {
    work_dirs_ = std::move(options.work_dirs);
    ASSIGN_OR_RETURN(http_,
                     HttpServer::Start(
                         {.host = options.host,
                          .port = options.port,
                          .certificate = options.certificate,
                          .private_key = options.private_key,
                          .max_body_size = shuffle_protocol::kMaxMapsPerRequest * sizeof(uint64_t)},
                         [this](const HttpServer::Request& request) { return Answer(request); }));
    return absl::OkStatus();
  }

  int port() const override { return http_->port(); }

  void Admit(const std::string& job_id, const std::string& token) override {
    const absl::MutexLock lock(&mutex_);
    authorizations_[job_id] = "Bearer " + token;
  }

  void Forget(const std::string& job_id) override {
    const absl::MutexLock lock(&mutex_);
    authorizations_.erase(job_id);
  }

 private:
  bool MayRead(const std::string& job_id, std::string_view authorization) {
    const absl::MutexLock lock(&mutex_);
    const auto found = authorizations_.find(job_id);
    return found != authorizations_.end() && TokensMatch(found->second, authorization);
  }

  // A request names only an admitted job and numbers, so it cannot reach another file.
  HttpServer::Response Answer(const HttpServer::Request& request) {
    const std::string job_id(request.query["job"]);
    if (!MayRead(job_id, request.headers["authorization"])) {
      return {.status = 403,
              .body = "This is a Millrace shuffle server. It needs a job's token.\n"};
    }
    uint32_t partition = 0;
    if (request.path != shuffle_protocol::kPath || request.body.size() % sizeof(uint64_t) != 0 ||
        !absl::SimpleAtoi(std::string(request.query["partition"]), &partition)) {
      return {.status = 400};
    }
    std::deque<PartitionStream::Source> sources;
    for (size_t at = 0; at < request.body.size(); at += sizeof(uint64_t)) {
      const auto attempt_id = mr::Load<uint64_t>(&request.body[at]);
      sources.push_back({MapOutputPath(work_dirs_, job_id, attempt_id), {attempt_id, partition}});
    }
    HttpServer::Pull stream = PartitionStream(std::move(sources));
    if (request.query["lz4"] == "1") stream = FramedStream(std::move(stream));
    return {.pull = std::move(stream)};
  }

  std::vector<std::string> work_dirs_;
  absl::Mutex mutex_;
  absl::flat_hash_map<std::string, std::string> authorizations_ ABSL_GUARDED_BY(mutex_);
  std::unique_ptr<HttpServer> http_;  // Last, so that it stops first.
};

}  // namespace

absl::StatusOr<std::unique_ptr<ShuffleServer>> ShuffleServer::Start(Options options) {
  auto server = std::make_unique<HttpShuffleServer>();
  RETURN_IF_ERROR(server->Listen(std::move(options)));
  return server;
}

}  // namespace millrace
