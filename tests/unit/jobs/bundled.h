// Test runs of the bundled jobs, as they were built.
#pragma once

#include <dlfcn.h>
#include <mr/testing.h>

#include <stdexcept>
#include <string>

namespace millrace {

inline mr::TestRun Bundled(const std::string& job) {
  const std::string path = MILLRACE_BUILD_DIR "/lib/millrace/jobs/" + job + ".so";
  void* const library = dlopen(path.c_str(), RTLD_NOW);
  if (library == nullptr) throw std::runtime_error(dlerror());
  using EntryPoint = const mr::abi::Plugin* (*)();
  return mr::TestRun(*reinterpret_cast<EntryPoint>(dlsym(library, mr::abi::kEntryPoint))());
}

}  // namespace millrace
