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

# gRPC, Protobuf and Abseil come as some 45 shared libraries, and loading them would be a quarter of
# a small job's time. So their archives are linked instead, where the system has those too.
# Sanitizers need the shared ones, to tell their code from ours.
get_directory_property(imported IMPORTED_TARGETS)
list(FILTER imported INCLUDE REGEX "^(absl|gRPC|protobuf)::")
foreach(library ${imported})
  foreach(property IMPORTED_LOCATION IMPORTED_LOCATION_NONE IMPORTED_LOCATION_RELEASE)
    get_target_property(shared ${library} ${property})
    string(REGEX REPLACE "\\.so[.0-9]*$" ".a" archive ${shared})
    if(NOT MILLRACE_SANITIZE AND EXISTS ${archive})
      set_target_properties(${library} PROPERTIES ${property} ${archive})
    endif()
  endforeach()
endforeach()
