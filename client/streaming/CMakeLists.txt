add_library(streaming_client STATIC flags.cc options.cc properties.cc shipment.cc translate.cc)
target_link_libraries(streaming_client PUBLIC streaming_settings submit_options)
