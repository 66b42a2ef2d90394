add_subdirectory(shuffle)
add_subdirectory(engine)
