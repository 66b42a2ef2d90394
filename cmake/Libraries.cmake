# The system libraries that Millrace stands on. `./dev` installs them.

find_package(Threads REQUIRED)
find_package(Protobuf REQUIRED)
unset(re2_FOUND CACHE)  # Left by pkg-config below, it would make gRPC skip its own search.
find_package(gRPC CONFIG REQUIRED)
find_package(absl CONFIG REQUIRED)
find_package(BZip2 REQUIRED)
find_package(CLI11 CONFIG REQUIRED)
find_package(CURL REQUIRED)
find_package(fmt CONFIG REQUIRED)
find_package(nlohmann_json CONFIG REQUIRED)
find_package(OpenSSL REQUIRED)
find_package(pugixml CONFIG REQUIRED)
find_package(SQLite3 REQUIRED)

find_package(PkgConfig REQUIRED)
foreach(library glog hwy hwy-contrib isal lz4 microhttpd xxhash zstd)
  pkg_check_modules(${library} REQUIRED IMPORTED_TARGET lib${library})
endforeach()
pkg_check_modules(re2 REQUIRED IMPORTED_TARGET re2)
pkg_check_modules(toml REQUIRED IMPORTED_TARGET tomlplusplus)
