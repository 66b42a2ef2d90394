// Jobs, tasks and attempts, named as Hadoop would name them, for the programs that parse such
// names.
#pragma once

#include <algorithm>
#include <charconv>
#include <string>
#include <string_view>

#include "jobs/streaming/concat.h"

namespace millrace::streaming {

class HadoopIds {
 public:
  // Hadoop's cluster number is the hexadecimal end of `job_id`, in decimal.
  explicit HadoopIds(std::string_view job_id) {
    uint64_t number = 0;
    std::from_chars(job_id.begin() + (job_id.rfind('-') + 1), job_id.end(), number, 16);
    stem_ = Concat("_", number, "_0001");
  }

  std::string Application() const { return "application" + stem_; }
  std::string Job() const { return "job" + stem_; }
  std::string Task(bool is_reduce, int index) const { return "task" + TaskStem(is_reduce, index); }
  std::string Attempt(bool is_reduce, int index, int attempt) const {
    return Concat("attempt", TaskStem(is_reduce, index), "_", attempt);
  }

 private:
  std::string TaskStem(bool is_reduce, int index) const {
    return Concat(stem_, is_reduce ? "_r_" : "_m_", std::to_string(1'000'000 + index).substr(1));
  }

  std::string stem_;
};

}  // namespace millrace::streaming
