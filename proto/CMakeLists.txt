# Compiles .proto files into a library. With GRPC, it holds their services too.
function(millrace_proto_library name)
  cmake_parse_arguments(PARSE_ARGV 1 ARG "GRPC" "" "")
  set(out ${PROJECT_BINARY_DIR}/generated)
  file(MAKE_DIRECTORY ${out})
  file(GLOB all_protos ${CMAKE_CURRENT_SOURCE_DIR}/*.proto)
  add_library(${name} STATIC)
  foreach(stem ${ARG_UNPARSED_ARGUMENTS})
    set(files ${out}/proto/${stem}.pb.cc ${out}/proto/${stem}.pb.h)
    set(flags --cpp_out=${out})
    if(ARG_GRPC)
      list(APPEND files ${out}/proto/${stem}.grpc.pb.cc ${out}/proto/${stem}.grpc.pb.h)
      list(APPEND flags --grpc_out=${out}
           --plugin=protoc-gen-grpc=$<TARGET_FILE:gRPC::grpc_cpp_plugin>)
    endif()
    add_custom_command(
      OUTPUT ${files}
      COMMAND protobuf::protoc -I${PROJECT_SOURCE_DIR} ${flags}
              ${CMAKE_CURRENT_SOURCE_DIR}/${stem}.proto
      DEPENDS ${all_protos})
    target_sources(${name} PRIVATE ${files})
  endforeach()
  target_include_directories(${name} SYSTEM PUBLIC ${out})
  target_link_libraries(${name} PUBLIC protobuf::libprotobuf $<$<BOOL:${ARG_GRPC}>:gRPC::grpc++>)
endfunction()

millrace_proto_library(task_proto job task)

millrace_proto_library(child_proto child)
target_link_libraries(child_proto PUBLIC task_proto)

millrace_proto_library(cluster_proto client status worker)
target_link_libraries(cluster_proto PUBLIC task_proto)

millrace_proto_library(services_proto GRPC services)
target_link_libraries(services_proto PUBLIC cluster_proto)

millrace_proto_library(journal_proto journal)
target_link_libraries(journal_proto PUBLIC cluster_proto)

millrace_proto_library(files_proto files)
