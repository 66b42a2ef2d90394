// The files of master/web/assets, which embed_assets.cmake builds into the program.
#pragma once

#include <span>
#include <string_view>

namespace millrace {

struct Asset {
  std::string_view name;  // Such as "style.css".
  std::string_view content;
};

std::span<const Asset> Assets();

}  // namespace millrace
