add_library(http_server STATIC server.cc)
target_link_libraries(http_server PUBLIC common PRIVATE PkgConfig::microhttpd)
