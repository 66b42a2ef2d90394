#include "common/http/libcurl.h"

#include <dlfcn.h>

namespace millrace {
namespace {

absl::StatusOr<Libcurl> Load() {
  void* const library = dlopen("libcurl.so.4", RTLD_LAZY);
  if (library == nullptr) return Unavailable("{}; install libcurl (Debian's libcurl4)", dlerror());
  const auto find = [&]<class Function>(Function& function, const char* name) {
    function = reinterpret_cast<Function>(dlsym(library, name));
  };
  Libcurl curl;
  find(curl.easy_cleanup, "curl_easy_cleanup");
  find(curl.easy_getinfo, "curl_easy_getinfo");
  find(curl.easy_init, "curl_easy_init");
  find(curl.easy_pause, "curl_easy_pause");
  find(curl.easy_setopt, "curl_easy_setopt");
  find(curl.easy_strerror, "curl_easy_strerror");
  find(curl.multi_add_handle, "curl_multi_add_handle");
  find(curl.multi_cleanup, "curl_multi_cleanup");
  find(curl.multi_info_read, "curl_multi_info_read");
  find(curl.multi_init, "curl_multi_init");
  find(curl.multi_perform, "curl_multi_perform");
  find(curl.multi_poll, "curl_multi_poll");
  find(curl.multi_remove_handle, "curl_multi_remove_handle");
  find(curl.multi_setopt, "curl_multi_setopt");
  find(curl.slist_append, "curl_slist_append");
  find(curl.slist_free_all, "curl_slist_free_all");

  decltype(&curl_global_init) global_init;
  find(global_init, "curl_global_init");
  if (global_init(CURL_GLOBAL_DEFAULT) != CURLE_OK) return Unavailable("libcurl cannot start");
  return curl;
}

}  // namespace

const absl::StatusOr<Libcurl>& LoadLibcurl() {
  static const auto* const curl = new absl::StatusOr<Libcurl>(Load());
  return *curl;
}

}  // namespace millrace
