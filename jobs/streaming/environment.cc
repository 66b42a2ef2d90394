#include "jobs/streaming/environment.h"

#include <mr/input.h>
#include <mr/task.h>
#include <unistd.h>

#include <algorithm>

#include "jobs/streaming/hadoop_ids.h"
#include "jobs/streaming/task_folder.h"

namespace millrace::streaming {
namespace {

std::string VariableFor(std::string property) {
  const auto is_other = [](char c) {
    return !((c >= '0' && c <= '9') || (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z'));
  };
  std::ranges::replace_if(property, is_other, '_');
  return property;
}

Assignments Inherited() {
  Assignments variables;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string_view text = *entry;
    const size_t equals = text.find('=');
    variables.emplace(text.substr(0, equals), text.substr(equals + 1));
  }
  return variables;
}

void DescribeAttempt(Assignments& variables) {
  const auto set = [&](const char* name, const char* old_name, const auto& value) {
    variables[name] = variables[old_name] = mr::ToString(value);
  };
  const mr::TaskInfo task = mr::Task();
  const HadoopIds ids(task.job_id);
  set("mapreduce_job_id", "mapred_job_id", ids.Job());
  set("mapreduce_task_id", "mapred_tip_id", ids.Task(task.is_reduce, task.index));
  set("mapreduce_task_attempt_id", "mapred_task_id",
      ids.Attempt(task.is_reduce, task.index, task.attempt));
  set("mapreduce_task_partition", "mapred_task_partition", task.index);
  set("mapreduce_task_ismap", "mapred_task_is_map", !task.is_reduce);
  set("mapreduce_job_maps", "mapred_map_tasks", task.maps);
  set("mapreduce_job_reduces", "mapred_reduce_tasks", task.reducers);
  set("mapreduce_job_local_dir", "job_local_dir", TemporaryFolderOfTask());
  // Nothing commits files that a command writes by itself, so any use of this must fail: no
  // folder can be made under /dev/null, and HDFS takes no colon in a name.
  set("mapreduce_task_output_dir", "mapred_work_output_dir",
      "/dev/null/unsupported:mapreduce.task.output.dir");
  if (task.is_reduce || !mr::HasCurrentFile()) return;
  const mr::InputFile file = mr::CurrentFile();
  set("mapreduce_map_input_file", "map_input_file",
      Concat(file.path().starts_with('/') ? "file:" : "", file.path()));
  set("mapreduce_map_input_start", "map_input_start", file.offset());
  set("mapreduce_map_input_length", "map_input_length", file.length());
}

}  // namespace

Assignments MakeEnvironment(const Settings& settings, const Assignments& requested) {
  Assignments variables = Inherited();
  for (const auto& [name, value] : settings.properties.values) {
    variables[VariableFor(name)] = value.substr(0, settings.longest_variable);
  }
  DescribeAttempt(variables);
  variables["PWD"] = mr::Task().scratch_folder;
  variables["TMPDIR"] = TemporaryFolderOfTask();
  for (const auto& [name, value] : requested) variables[name] = value;
  return variables;
}

}  // namespace millrace::streaming
