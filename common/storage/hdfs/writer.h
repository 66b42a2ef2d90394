// Writing one file to HDFS.
#pragma once

#include "common/storage/hdfs/webhdfs.h"
#include "common/storage/storage.h"

namespace millrace {

struct HdfsWrite {
  std::string path;
  std::string final_path;  // If set, Close renames the file to this, and its folder may be new.
  pb::Receipt receipt;     // What Close returns, with the size filled in.
};

// A small file is sent whole, with retries. A larger one is streamed, so a break fails it.
std::unique_ptr<Writer> WriteHdfs(WebHdfs& service, HdfsWrite write);

}  // namespace millrace
