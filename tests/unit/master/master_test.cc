// A whole master, called over gRPC, with no workers: what it accepts and what it refuses.
#include "master/master.h"

#include <gmock/gmock.h>

#include <filesystem>

#include "common/crypto.h"
#include "common/file.h"
#include "common/limits.h"
#include "common/rpc.h"
#include "master/job_spec.h"
#include "proto/services.grpc.pb.h"
#include "tests/support/status.h"

namespace millrace {
namespace {

using testing::HasSubstr;
using Stub = pb::ClientService::Stub;

class MasterTest : public testing::Test {
 protected:
  void SetUp() override {
    Restart();
    ASSERT_OK(WriteFileAtomically(Path("in"), "one line\n"));
    request_.set_request_id("first");
    request_.mutable_info()->set_name("mine");
    spec_.set_job("mine");
    spec_.set_plugin_digest(Upload("a plugin"));
    spec_.add_inputs()->set_path(Path("in"));
    spec_.set_output(Path("out"));
  }

  std::string Path(const std::string& name) const { return folder_.path() + "/" + name; }

  void Restart() {
    master_.reset();
    master_ = Must(Master::Start({.state_dir = Path("state"), .listen = "127.0.0.1:0"}));
    channel_ = OpenChannel(master_->address(), Must(ReadCredentials(Path("state/credentials"))));
    stub_ = pb::ClientService::NewStub(channel_);
  }

  template <class Request, class Reply>
  absl::StatusOr<Reply> Call(grpc::Status (Stub::*method)(grpc::ClientContext*, const Request&,
                                                          Reply*),
                             const Request& request = {}) {
    grpc::ClientContext context;
    Reply reply;
    RETURN_IF_ERROR(FromRpc((*stub_.*method)(&context, request, &reply)));
    return reply;
  }

  std::string Upload(const std::string& content) {
    grpc::ClientContext context;
    pb::Nothing nothing;
    const auto stream = stub_->UploadBlob(&context, &nothing);
    pb::BlobChunk chunk;
    chunk.set_digest(Sha256(content));
    for (size_t at = 0; at <= content.size(); at += limits::kBlobChunkSize) {
      chunk.set_data(content.substr(at, limits::kBlobChunkSize));
      stream->Write(chunk);
    }
    stream->WritesDone();
    EXPECT_OK(FromRpc(stream->Finish()));
    return chunk.digest();
  }

  pb::JobName Submit() {
    pb::JobName name;
    name.set_job_id(Must(Call(&Stub::Submit, request_)).job_id());
    return name;
  }

  std::string Refusal() {
    const absl::Status status = Call(&Stub::Submit, request_).status();
    EXPECT_TRUE(absl::IsInvalidArgument(status)) << status;
    EXPECT_EQ(Must(Call(&Stub::ListJobs)).total(), 0U);
    return Message(status);
  }

  pb::JobStatus WatchToEnd(const pb::JobName& name) {
    grpc::ClientContext context;
    const auto stream = stub_->WatchJob(&context, name);
    pb::JobStatus status;
    while (stream->Read(&status)) continue;
    EXPECT_OK(FromRpc(stream->Finish()));
    return status;
  }

  TemporaryFolder folder_ = Must(TemporaryFolder::Make());
  std::unique_ptr<Master> master_;
  std::shared_ptr<grpc::Channel> channel_;
  std::unique_ptr<Stub> stub_;
  pb::SubmitRequest request_;
  pb::JobSpec& spec_ = *request_.mutable_spec();
};

TEST_F(MasterTest, ARepeatedSubmitMakesOneJobBeforeAndAfterItsEndAndARestart) {
  const pb::JobName job = Submit();
  EXPECT_EQ(Submit().job_id(), job.job_id());
  Restart();
  EXPECT_EQ(Submit().job_id(), job.job_id());
  Must(Call(&Stub::KillJob, job));
  EXPECT_EQ(WatchToEnd(job).state(), pb::JobStatus::KILLED);
  Restart();
  EXPECT_EQ(Submit().job_id(), job.job_id());
  EXPECT_EQ(Must(Call(&Stub::ListJobs)).total(), 1U);

  pb::TaskQuery query;
  query.set_job_id(job.job_id());
  EXPECT_EQ(Must(Call(&Stub::ListTasks, query)).tasks(0).pieces(0).path(), Path("in"));
  EXPECT_EQ(std::ranges::distance(std::filesystem::directory_iterator(folder_.path())), 2);
}

TEST_F(MasterTest, FillsInDefaults) {
  const pb::JobSpec spec = Must(Call(&Stub::GetJob, Submit())).spec();
  EXPECT_EQ(spec.max_attempts(), 4U);
  EXPECT_EQ(spec.task_timeout_ms(), 600'000U);
  EXPECT_EQ(spec.settings().memory(), 512U << 20);
  EXPECT_EQ(spec.reducers(), 1U);
}

TEST(JobSpec, DefaultMemoryFitsASmallSlot) {
  EXPECT_EQ(Must(CompleteSpec({}, {}, 256 << 20)).settings().memory(), 128U << 20);
  EXPECT_EQ(Must(CompleteSpec({}, {}, 1 << 20)).settings().memory(), limits::kMinTaskMemory);
}

TEST_F(MasterTest, ListsUnfinishedJobsBeforePastOnesPageByPage) {
  std::vector<std::string> ids;
  for (const std::string name : {"a", "b", "c", "d"}) {
    request_.set_request_id(name);
    spec_.set_output(Path(name));
    ids.push_back(Submit().job_id());
    if (name < "c") continue;
    Must(Call(&Stub::KillJob, Submit()));
    WatchToEnd(Submit());
  }
  pb::JobQuery query;
  query.set_offset(1);
  query.set_limit(2);
  const pb::JobList page = Must(Call(&Stub::ListJobs, query));
  EXPECT_EQ(page.total(), 4U);
  ASSERT_EQ(page.jobs_size(), 2);
  EXPECT_EQ(page.jobs(0).id(), ids[0]);
  EXPECT_EQ(page.jobs(1).id(), ids[3]);
}

TEST_F(MasterTest, ChecksParameters) {
  pb::JobInfo::Param& top = *request_.mutable_info()->add_params();
  top.set_name("top");
  top.set_required(true);
  EXPECT_THAT(Refusal(), HasSubstr("needs --param top="));
  auto& params = *spec_.mutable_settings()->mutable_params();
  params["tpo"] = "3";
  EXPECT_THAT(Refusal(), HasSubstr("no parameter 'tpo'; it takes top"));
  params.clear();
  params["top"] = "3x";
  for (const auto type : {top.INTEGER, top.REAL, top.FLAG}) {
    top.set_type(type);
    EXPECT_THAT(Refusal(), HasSubstr("--param top must be"));
  }
}

TEST_F(MasterTest, ChecksSideFiles) {
  request_.mutable_info()->add_side_files()->set_name("towns");
  EXPECT_THAT(Refusal(), HasSubstr("needs --file towns="));
  pb::JobSpec::SideFile& file = *spec_.add_side_files();
  file.set_name("../towns");
  EXPECT_THAT(Refusal(), HasSubstr("cannot name a side file"));
  file.set_name("cities");
  file.set_digest(Sha256(""));
  EXPECT_THAT(Refusal(), HasSubstr("was not shipped"));
  Upload("");
  EXPECT_THAT(Refusal(), HasSubstr("no side file 'cities'; it takes towns"));
}

TEST_F(MasterTest, ChecksLimitsAndPaths) {
  spec_.mutable_inputs(0)->set_path(Path("missing"));
  EXPECT_THAT(Refusal(), HasSubstr(Path("missing")));
  spec_.set_output("relative");
  EXPECT_THAT(Refusal(), HasSubstr("absolute path"));
  spec_.set_max_attempts(limits::kMaxAttempts + 1);
  EXPECT_THAT(Refusal(), HasSubstr("--max-attempts is at most 100"));
  spec_.set_label(std::string(limits::kMaxLabelSize + 1, 'x'));
  EXPECT_THAT(Refusal(), HasSubstr("--name"));
  spec_.set_label(std::string(limits::kMaxSpecSize, 'x'));
  EXPECT_THAT(Refusal(), HasSubstr("the limit is"));
}

TEST_F(MasterTest, HandsOnABlobLargerThanOneChunk) {
  const std::string content = std::string(2 * limits::kBlobChunkSize, 'x') + "end";
  pb::BlobName name;
  name.set_digest(Upload(content));
  grpc::ClientContext context;
  const auto stream = pb::WorkerService::NewStub(channel_)->FetchBlob(&context, name);
  std::string fetched;
  for (pb::BlobChunk chunk; stream->Read(&chunk);) fetched += chunk.data();
  EXPECT_OK(FromRpc(stream->Finish()));
  EXPECT_TRUE(fetched == content);
}

}  // namespace
}  // namespace millrace
