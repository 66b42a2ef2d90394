add_library(diagnosis STATIC debug_command.cc diagnosis.cc)
target_link_libraries(diagnosis PUBLIC cluster_proto common)

file(GLOB assets CONFIGURE_DEPENDS assets/*)
add_custom_command(
  OUTPUT assets.cc
  COMMAND ${CMAKE_COMMAND} -DFOLDER=${CMAKE_CURRENT_SOURCE_DIR}/assets -DOUTPUT=assets.cc
          -P ${CMAKE_CURRENT_SOURCE_DIR}/embed_assets.cmake
  DEPENDS ${assets} embed_assets.cmake)

add_library(status_page STATIC api.cc assets.cc metrics.cc secrets.cc status_page.cc)
target_link_libraries(status_page PUBLIC cluster_proto http_server program
                      PRIVATE credentials diagnosis json PkgConfig::re2)
