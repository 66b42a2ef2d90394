add_library(map_file STATIC map_file.cc)
target_link_libraries(map_file PUBLIC common sdk PkgConfig::xxhash PkgConfig::lz4)

add_library(shuffle_server STATIC server.cc)
target_link_libraries(shuffle_server PUBLIC map_file PRIVATE credentials http_server)

add_library(shuffle_fetch STATIC answer.cc fetch.cc)
target_link_libraries(shuffle_fetch PUBLIC map_file http_client)
