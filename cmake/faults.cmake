# Variants of the agent that only tests load, each as tests/NAME/libjitledger-agent.so.
get_target_property(agent_link_options agent LINK_OPTIONS)
list(FILTER agent_link_options EXCLUDE REGEX "version-script|^-flto")

function(add_agent_variant name map)
    add_library(${name} SHARED ${ARGN})
    add_to_tests(test_helpers ${name})
    set_target_properties(${name} PROPERTIES
        OUTPUT_NAME jitledger-agent
        LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/${name})
    target_link_libraries(${name} PRIVATE ${agent_parts} -l:libmd.a ${CMAKE_DL_LIBS})
    target_link_options(${name} PRIVATE ${agent_link_options}
        LINKER:--version-script=${PROJECT_SOURCE_DIR}/${map})
endfunction()

# The very objects of the agent, with a wrapper around each call into libc that can fail.
add_agent_variant(failing_agent tests/faults/failing.map
    $<TARGET_OBJECTS:agent> tests/faults/injector.c tests/faults/wrappers.c)
set_source_files_properties(
    tests/faults/injector.c tests/faults/wrappers.c tests/faults/heap_counter.c
    PROPERTIES COMPILE_OPTIONS "-fno-lto;-U_FORTIFY_SOURCE")
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS tests/faults/wrappers.c)
file(STRINGS tests/faults/wrappers.c wrappers REGEX "^WRAP")
list(TRANSFORM wrappers REPLACE "^WRAP_OLD\\(([a-z0-9_]+).*" "LINKER:--wrap=\\1,--wrap=\\1@GLIBC_2.2.5")
list(TRANSFORM wrappers REPLACE "^WRAP[A-Z_]*\\(([a-z0-9_]+).*" "LINKER:--wrap=\\1")
target_link_options(failing_agent PRIVATE ${wrappers})

# The same objects, telling the soak how much of the heap they hold.
add_agent_variant(counting_agent cmake/agent.map
    $<TARGET_OBJECTS:agent> tests/faults/heap_counter.c)

# The same objects, recording no compilation.
add_agent_variant(floor_agent cmake/agent.map $<TARGET_OBJECTS:agent> tests/faults/no_rows.c)
target_link_options(floor_agent PRIVATE LINKER:--wrap=compilation_write)

# The agent, told by its runtime that this is a version that it does not know.
add_agent_variant(outdated_agent cmake/agent.map
    "$<FILTER:$<TARGET_OBJECTS:agent>,EXCLUDE,core/profiler\\.c>" tests/faults/newer_runtime.c)

# Under ThreadSanitizer: the agent, its platform code, and the containers and writer that its threads share.
file(GLOB watched_sources CONFIGURE_DEPENDS
    src/base/*.c src/os/own_*.c src/arch/*.c src/clr/*.c src/record/writer.c src/record/ledger.c
    src/record/ring.c src/record/records.c)
set(watchers tests/faults/watched_libc.c tests/faults/watched_order.c)
add_library(watched_objects OBJECT EXCLUDE_FROM_ALL ${agent_sources} ${watched_sources})
target_compile_options(watched_objects PRIVATE -fsanitize=thread -O0 -g1 -U_FORTIFY_SOURCE -w)
# The linter reads each source once, as the product is built.
set_target_properties(watched_objects PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
add_agent_variant(watched_agent cmake/agent.map $<TARGET_OBJECTS:watched_objects> ${watchers})
add_agent_variant(racing_agent cmake/agent.map
    $<TARGET_OBJECTS:watched_objects> ${watchers} tests/faults/planted_race.c)
set_source_files_properties(tests/faults/planted_race.c tests/faults/watched_libc.c
    PROPERTIES COMPILE_OPTIONS "-fsanitize=thread;-O0;-U_FORTIFY_SOURCE")
set(watching -fsanitize=thread
    LINKER:--wrap=agent_attach,--wrap=probe_rewrite,--wrap=__tsan_func_entry
    LINKER:--wrap=memcpy,--wrap=memmove,--wrap=memset,--wrap=memcmp,--wrap=free)
target_link_options(watched_agent PRIVATE ${watching})
target_link_options(racing_agent PRIVATE ${watching} LINKER:--wrap=clock_gettime)
