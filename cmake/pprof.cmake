# The library pprof_messages, which protoc-c generates from src/export/pprof.proto.
find_program(PROTOC_C protoc-c REQUIRED)

set(pprof_folder ${CMAKE_BINARY_DIR}/pprof)
file(MAKE_DIRECTORY ${pprof_folder})
add_custom_command(
    OUTPUT ${pprof_folder}/pprof.pb-c.c ${pprof_folder}/pprof.pb-c.h
    COMMAND ${PROTOC_C} --c_out=${pprof_folder} pprof.proto
    WORKING_DIRECTORY ${CMAKE_SOURCE_DIR}/src/export
    DEPENDS ${CMAKE_SOURCE_DIR}/src/export/pprof.proto
    VERBATIM)

add_library(pprof_messages STATIC ${pprof_folder}/pprof.pb-c.c)
# As a system header, it is left alone by warnings and linters.
target_include_directories(pprof_messages SYSTEM PUBLIC ${pprof_folder})
target_link_libraries(pprof_messages PUBLIC -l:libprotobuf-c.a)
