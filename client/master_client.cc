#include "client/master_client.h"

#include <absl/time/clock.h>

#include "client/shipped_file.h"
#include "common/rpc.h"
#include "common/text.h"
#include "proto/services.grpc.pb.h"

namespace millrace {
namespace {

using Stub = pb::ClientService::Stub;

constexpr absl::Duration kConnectStep = absl::Milliseconds(500);
constexpr absl::Duration kSlowConnectPatience = absl::Seconds(20);
constexpr absl::Duration kPauseBeforeRepeat = absl::Milliseconds(50);

pb::JobName Named(const std::string& job_id) {
  pb::JobName name;
  name.set_job_id(PrintableLine(job_id));
  return name;
}

// A master that is shutting down cancels its calls.
bool MasterWent(const grpc::Status& status) {
  return status.error_code() == grpc::UNAVAILABLE || status.error_code() == grpc::CANCELLED;
}

}  // namespace

// Calls have no deadline, since planning and watching may take any time. The channel's pings end
// those that a frozen master holds.
class MasterClient::Connection {
 public:
  explicit Connection(Options options)
      : options_(std::move(options)),
        channel_(OpenChannel(options_.address, options_.credentials)),
        stub_(channel_) {}

  absl::Status Open() {
    const absl::Time deadline = absl::Now() + kSlowConnectPatience;
    absl::Status status = Await();
    while (absl::IsDeadlineExceeded(status) && absl::Now() < deadline) status = Await();
    return status;
  }

  // Makes the call until the master answers it.
  absl::Status Repeat(const std::function<grpc::Status(Stub&, grpc::ClientContext&)>& call) {
    absl::Time deadline = absl::InfinitePast();
    while (true) {
      grpc::ClientContext context;
      const absl::Time began = absl::Now();
      const grpc::Status status = call(stub_, context);
      if (!MasterWent(status)) return FromRpc(status);
      // A call that fails at once belongs to the same outage as the one before.
      if (deadline == absl::InfinitePast() || absl::Now() - began > kConnectStep) {
        deadline = absl::Now() + options_.patience;
        options_.notice(fmt::format("Lost the master at {}; waiting up to {} for it.",
                                    options_.address, FormatTimeSpan(options_.patience)));
      }
      RETURN_IF_ERROR(Reconnect(FromRpc(status), deadline));
    }
  }

  template <class Request, class Reply>
  absl::StatusOr<Reply> Call(grpc::Status (Stub::*method)(grpc::ClientContext*, const Request&,
                                                          Reply*),
                             const Request& request = {}) {
    Reply reply;
    RETURN_IF_ERROR(Repeat([&](Stub& stub, grpc::ClientContext& context) {
      return (stub.*method)(&context, request, &reply);
    }));
    return reply;
  }

 private:
  absl::Status Await() {
    return AwaitMaster(*channel_, options_.address, options_.credentials, kConnectStep);
  }

  absl::Status Reconnect(absl::Status cause, absl::Time deadline) {
    absl::SleepFor(kPauseBeforeRepeat);
    while (absl::Now() < deadline && !absl::IsUnauthenticated(cause)) {
      cause = Await();
      if (cause.ok()) return cause;
    }
    return Unavailable("lost the master: {}", Message(cause));
  }

  const Options options_;
  const std::shared_ptr<grpc::Channel> channel_;
  Stub stub_;
};

absl::StatusOr<MasterClient> MasterClient::Connect(Options options) {
  auto connection = std::make_unique<Connection>(std::move(options));
  RETURN_IF_ERROR(connection->Open());
  return MasterClient(std::move(connection));
}

MasterClient::MasterClient(std::unique_ptr<Connection> connection)
    : connection_(std::move(connection)) {}
MasterClient::MasterClient(MasterClient&&) noexcept = default;
MasterClient::~MasterClient() = default;

absl::Status MasterClient::UploadBlob(const std::string& digest, const std::string& path) const {
  return connection_->Repeat([&](Stub& stub, grpc::ClientContext& context) {
    pb::Nothing nothing;
    const auto writer = stub.UploadBlob(&context, &nothing);
    pb::BlobChunk chunk;
    chunk.set_digest(digest);
    const absl::Status read = ReadShippedFile(path, [&](std::string_view bytes) {
      chunk.set_data(bytes.data(), bytes.size());
      const bool more = writer->Write(chunk);
      chunk.clear_digest();
      return more;
    });
    writer->WritesDone();
    const grpc::Status answer = writer->Finish();
    return read.ok() ? answer : ToRpc(Invalid("{}", Message(read)));
  });
}

absl::StatusOr<pb::JobStatus> MasterClient::WatchJob(
    const std::string& job_id, const std::function<void(const pb::JobStatus&)>& update) const {
  pb::JobStatus job;
  RETURN_IF_ERROR(connection_->Repeat([&](Stub& stub, grpc::ClientContext& context) {
    const auto reader = stub.WatchJob(&context, Named(job_id));
    while (!IsFinal(job) && reader->Read(&job)) {
      if (!IsFinal(job)) update(job);
    }
    const grpc::Status status = reader->Finish();
    if (IsFinal(job)) return grpc::Status::OK;
    return status.ok() ? grpc::Status::CANCELLED : status;
  }));
  return job;
}

absl::StatusOr<pb::InstalledJobs> MasterClient::ListInstalled() const {
  return connection_->Call(&Stub::ListInstalled);
}

absl::StatusOr<pb::BlobNames> MasterClient::FindMissingBlobs(const pb::BlobNames& names) const {
  return connection_->Call(&Stub::FindMissingBlobs, names);
}

absl::StatusOr<pb::SubmitReply> MasterClient::Submit(const pb::SubmitRequest& request) const {
  return connection_->Call(&Stub::Submit, request);
}

absl::StatusOr<pb::JobList> MasterClient::ListJobs(const pb::JobQuery& query) const {
  return connection_->Call(&Stub::ListJobs, query);
}

absl::StatusOr<pb::JobStatus> MasterClient::GetJob(const std::string& job_id) const {
  return connection_->Call(&Stub::GetJob, Named(job_id));
}

absl::StatusOr<pb::TaskList> MasterClient::ListTasks(const pb::TaskQuery& query) const {
  return connection_->Call(&Stub::ListTasks, query);
}

absl::StatusOr<pb::LogList> MasterClient::GetLogs(const pb::LogQuery& query) const {
  return connection_->Call(&Stub::GetLogs, query);
}

absl::Status MasterClient::KillJob(const std::string& job_id) const {
  return connection_->Call(&Stub::KillJob, Named(job_id)).status();
}

absl::StatusOr<pb::ClusterStatus> MasterClient::GetCluster() const {
  return connection_->Call(&Stub::GetCluster);
}

absl::Status MasterClient::DrainWorker(const std::string& name) const {
  pb::WorkerName worker;
  worker.set_name(PrintableLine(name));
  return connection_->Call(&Stub::DrainWorker, worker).status();
}

absl::StatusOr<pb::PageUrl> MasterClient::GetPageUrl() const {
  return connection_->Call(&Stub::GetPageUrl);
}

}  // namespace millrace
