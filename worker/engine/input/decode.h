// Readers that turn a file's bytes into its text. Errors in the bytes name the file and are final.
#pragma once

#include <memory>
#include <string>

#include "common/input_format.h"
#include "common/storage/storage.h"

namespace millrace {

// Reads all members, one after another. An empty file is empty text.
std::unique_ptr<Reader> Decompress(std::unique_ptr<Reader> file, Compression compression,
                                   std::string name);

// `offset` is where in the file the reader starts, for messages.
absl::StatusOr<std::unique_ptr<Reader>> ConvertToUtf8(std::unique_ptr<Reader> file,
                                                      const std::string& encoding,
                                                      const std::string& name, uint64_t offset);

}  // namespace millrace
