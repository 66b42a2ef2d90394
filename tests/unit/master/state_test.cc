// The master's state folder: the journal and the blobs.
#include <gmock/gmock.h>

#include <filesystem>

#include "common/crypto.h"
#include "master/blob_store.h"
#include "master/journal/journal.h"
#include "tests/support/status.h"

namespace millrace {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

class JournalTest : public testing::Test {
 protected:
  static void Submit(Journal& journal, const std::string& job_id, const std::string& label = "") {
    pb::Changes changes;
    changes.add_changes()->mutable_submitted()->mutable_spec()->set_label(label);
    ASSERT_OK(journal.Write({{job_id, changes}}, {}));
  }

  static void Finish(Journal& journal, const std::string& job_id) {
    pb::Changes changes;
    changes.add_changes()->set_finished(true);
    pb::JobStatus status;
    status.set_id(job_id);
    ASSERT_OK(journal.Write({{job_id, changes}}, {{status, status}}));
  }

  TemporaryFolder folder_ = Must(TemporaryFolder::Make());
  Journal::Options options_ = {.path = folder_.path() + "/journal.db"};
};

TEST_F(JournalTest, KeepsJobsAndCountsItsOpenings) {
  {
    const auto journal = Must(Journal::Open(options_));
    for (const char* job_id : {"c", "b", "a"}) Submit(*journal, job_id);
    Finish(*journal, "b");
    EXPECT_OK(journal->Sync());
  }
  const auto journal = Must(Journal::Open(options_));
  EXPECT_EQ(journal->incarnation(), 2U);
  EXPECT_THAT(Must(journal->Unfinished()), ElementsAre("c", "a"));
  EXPECT_EQ(Must(journal->ReadStatus("b")).id(), "b");
  EXPECT_TRUE(Must(journal->ReadChanges("b")).changes(1).finished());
  EXPECT_TRUE(absl::IsNotFound(journal->ReadChanges("d").status()));
}

TEST_F(JournalTest, RefusesASecondMaster) {
  const auto first = Must(Journal::Open(options_));
  EXPECT_THAT(Message(Journal::Open(options_).status()), HasSubstr("another master"));
}

TEST_F(JournalTest, RefusesAnotherSchemaAndWhatIsNoJournal) {
  ASSERT_OK(Must(Database::Open(options_.path)).Run("PRAGMA user_version = 99"));
  EXPECT_THAT(Message(Journal::Open(options_).status()), HasSubstr("schema version 99"));
  ASSERT_OK(WriteFileAtomically(options_.path, std::string(5000, 'x')));
  EXPECT_THAT(Message(Journal::Open(options_).status()), HasSubstr(options_.path));
}

TEST_F(JournalTest, BoundsItsHistoryByCountAndSize) {
  options_.max_history_jobs = 2;
  options_.max_history_bytes = 1000;
  const auto journal = Must(Journal::Open(options_));
  Submit(*journal, "unfinished");
  for (const char* job_id : {"a", "b", "c"}) {
    Submit(*journal, job_id);
    Finish(*journal, job_id);
  }
  EXPECT_EQ(Must(journal->ReadHistory(0, 10)).total(), 2U);
  EXPECT_EQ(Must(journal->ReadHistory(1, 10)).jobs(0).id(), "b");
  EXPECT_FALSE(journal->ReadChanges("a").ok());

  Submit(*journal, "huge", std::string(2000, 'x'));
  Finish(*journal, "huge");
  EXPECT_EQ(Must(journal->ReadHistory(0, 10)).total(), 1U);
  EXPECT_OK(journal->ReadChanges("unfinished").status());
}

class BlobStoreTest : public testing::Test {
 protected:
  absl::Status Add(const std::string& digest, std::string content,
                   const std::set<std::string>& in_use = {}) {
    return store_->Add(digest, in_use, [&] { return std::exchange(content, {}); });
  }

  TemporaryFolder folder_ = Must(TemporaryFolder::Make());
  std::unique_ptr<BlobStore> store_ = Must(BlobStore::Open(folder_.path(), /*durable=*/true));
};

TEST_F(BlobStoreTest, KeepsNothingUnderAWrongName) {
  EXPECT_THAT(Message(Add(Sha256("whole"), "who")), HasSubstr("cut short"));
  EXPECT_FALSE(Add("../name", "whole").ok());
  EXPECT_FALSE(store_->Touch("."));
  EXPECT_FALSE(store_->Read(".").ok());
  EXPECT_TRUE(std::filesystem::is_empty(folder_.path()));
}

TEST_F(BlobStoreTest, DropsWhatIsLongUnusedAndHalfUploaded) {
  for (const std::string content : {"old", "needed"}) {
    ASSERT_OK(Add(Sha256(content), content));
    const std::string path = folder_.path() + "/" + Sha256(content);
    std::filesystem::last_write_time(path,
                                     std::filesystem::last_write_time(path) - std::chrono::days(2));
  }
  EXPECT_FALSE(store_->Touch(Sha256("old")));
  ASSERT_OK(Add(Sha256("new"), "new", {Sha256("needed")}));
  EXPECT_TRUE(store_->Touch(Sha256("needed")));

  ASSERT_OK(WriteFileAtomically(folder_.path() + "/upload-1", "half"));
  store_ = Must(BlobStore::Open(folder_.path(), /*durable=*/true));
  EXPECT_FALSE(std::filesystem::exists(folder_.path() + "/upload-1"));
  EXPECT_TRUE(store_->Touch(Sha256("new")));
}

}  // namespace
}  // namespace millrace
