add_library(http_server STATIC server.cc)
target_link_libraries(http_server PUBLIC common PRIVATE PkgConfig::microhttpd)

# libcurl is loaded on first use, so only its headers are needed here.
add_library(http_client STATIC client.cc libcurl.cc)
target_include_directories(http_client SYSTEM PRIVATE ${CURL_INCLUDE_DIRS})
target_link_libraries(http_client PUBLIC common PRIVATE ${CMAKE_DL_LIBS})
