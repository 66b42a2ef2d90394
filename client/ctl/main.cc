// mr-ctl: shows and steers a cluster.

#include "client/cluster_settings.h"
#include "client/console.h"
#include "client/ctl/commands.h"
#include "client/ctl/fs.h"
#include "common/program.h"

namespace millrace::ctl {
namespace {

constexpr char kExamples[] =
    R"(  mr-ctl jobs                    The jobs of the cluster on this machine
  mr-ctl status ID               Why a job failed, waits or is slow
  mr-ctl wait ID --master head:7070 --credentials ./credentials
  mr-ctl workers --json | jq '.[].name'
  mr-ctl url                     The link to the status page
  mr-ctl fs cat s3://bucket/out  The parts of a job's output

Exit status: 0 done; 1 the job waited for failed or was killed; 2 refused; 3 no master answers.)";

struct Command {
  const char* name;
  const char* purpose;
  const char* subject;  // Null if it takes none.
  Result (*run)(const Context&);
};

constexpr Command kCommands[] = {
    {"jobs", "List the jobs, unfinished ones first", nullptr, Jobs},
    {"status", "Show how a job stands, and what is wrong with it", "ID", Status},
    {"wait", "Follow a job to its end, and exit as mr-submit would", "ID", Wait},
    {"logs", "Show the end of what each of a job's attempts printed", "ID", Logs},
    {"kill", "Stop a job, and discard its output", "ID", Kill},
    {"workers", "List the live workers", nullptr, Workers},
    {"drain", "Let a worker finish its work and exit", "WORKER", Drain},
    {"url", "Print the status page's address, with its view token", nullptr, Url},
};

struct Invocation {
  MasterSettings cluster = {.master = {"127.0.0.1", kDefaultMasterPort}};
  const Command* command = nullptr;
  Arguments arguments = {.limit = 20};
  FsInvocation fs;
};

Invocation Parse(int argc, char** argv) {
  Invocation invocation;
  Arguments& arguments = invocation.arguments;
  CommandLine line("mr-ctl", "Shows and steers a Millrace cluster.", kExamples);
  invocation.cluster.Declare(line);
  line.Option("json", "", &arguments.json, "Answer in JSON");
  std::vector<const CommandLine*> lines;
  for (const Command& command : kCommands) {
    CommandLine& own = line.Subcommand(command.name, command.purpose);
    lines.push_back(&own);
    if (command.subject != nullptr) {
      own.Argument(
          command.subject, &arguments.subject,
          command.run == Drain ? "As `mr-ctl workers` shows it" : "As `mr-ctl jobs` shows it");
    } else if (command.run == Jobs) {
      own.Option("limit", "N", Target::Number(&arguments.limit, 1, 1000), "How many to show");
    } else if (command.run == Workers) {
      own.Option("all", "", &arguments.all, "Also those that were lately lost or drained");
    }
  }
  invocation.fs.Declare(line);
  line.ParseOrExit(argc, argv);
  invocation.fs.NoteChoice();
  for (size_t i = 0; i < lines.size(); ++i) {
    if (lines[i]->chosen()) invocation.command = &kCommands[i];
  }
  return invocation;
}

Result Run(const Invocation& invocation) {
  if (invocation.command == nullptr) {
    const absl::Status done =
        invocation.fs.Run(invocation.cluster.default_fs, invocation.arguments.json);
    if (!done.ok()) PrintError(done);
    return done.ok() ? kSucceeded : kRefused;
  }
  Console console;
  const auto notice = [&](const std::string& sentence) { console.Notice(sentence); };
  ASSIGN_OR_RETURN(const MasterClient master, invocation.cluster.Connect(notice));
  return invocation.command->run({invocation.arguments, master, console});
}

}  // namespace
}  // namespace millrace::ctl

int main(int argc, char** argv) {
  const auto invocation = millrace::ctl::Parse(argc, argv);
  millrace::StartProgram(millrace::LogLevel::kQuiet);
  const millrace::ctl::Result result = millrace::ctl::Run(invocation);
  if (result.ok()) return *result;
  millrace::PrintError(result.status());
  return absl::IsUnavailable(result.status()) ? millrace::kLostMaster : millrace::kRefused;
}
