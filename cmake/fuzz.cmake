# libFuzzer programs, one for each tests/fuzz/fuzz_NAME.c. scripts/fuzz builds and runs them.
option(JITLEDGER_FUZZ "Build the fuzzers; needs clang and JITLEDGER_SANITIZE" OFF)

file(GLOB fuzz_sources CONFIGURE_DEPENDS tests/fuzz/fuzz_*.c)
file(GLOB fuzz_support_sources CONFIGURE_DEPENDS tests/fuzz/support/*.c)

if(NOT JITLEDGER_FUZZ)
    # Never built: it tells clang-tidy how these files are compiled.
    add_library(fuzz_lint OBJECT EXCLUDE_FROM_ALL ${fuzz_sources} ${fuzz_support_sources})
    target_include_directories(fuzz_lint PRIVATE tests/fuzz)
    return()
endif()

add_library(fuzz_support STATIC ${fuzz_support_sources})
target_include_directories(fuzz_support PUBLIC tests/fuzz)
target_link_libraries(fuzz_support PUBLIC base)

get_target_property(command_sources jitledger SOURCES)
list(FILTER command_sources EXCLUDE REGEX "/cli/main\\.c$")
get_target_property(command_libraries jitledger LINK_LIBRARIES)
add_library(commands STATIC ${command_sources})
target_link_libraries(commands PUBLIC ${command_libraries})

foreach(library commands ${all_parts})
    target_compile_options(${library} PRIVATE -fsanitize=fuzzer-no-link)
endforeach()
# No input steers the hash's loops, and following them would take most of the time.
set_source_files_properties(src/base/hash.c PROPERTIES COMPILE_OPTIONS -fno-sanitize=all)

foreach(source ${fuzz_sources})
    get_filename_component(name ${source} NAME_WE)
    add_executable(${name} ${source})
    target_link_libraries(${name} PRIVATE fuzz_support ${all_parts})
    target_link_options(${name} PRIVATE -fsanitize=fuzzer LINKER:--wrap=error_out_of_memory)
endforeach()
target_link_libraries(fuzz_commands PRIVATE commands)
