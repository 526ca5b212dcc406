# The agent lives in other people's processes and containers, so it exports one symbol and needs
# nothing but glibc 2.23 or musl. scripts/check_agent.py verifies both.
file(GLOB_RECURSE agent_sources CONFIGURE_DEPENDS src/agent/*.c)
if(NOT agent_sources)
    return()
endif()

add_library(agent SHARED ${agent_sources})
set_target_properties(agent PROPERTIES
    OUTPUT_NAME jitledger-agent
    LINK_DEPENDS ${CMAKE_CURRENT_LIST_DIR}/agent.map)
# Before glibc 2.34 threads and dlopen have libraries of their own. A newer linker would drop them.
target_link_libraries(agent PRIVATE ${agent_parts} -l:libmd.a product_flags
    -Wl,--push-state,--no-as-needed -l:libpthread.so.0 -l:libdl.so.2 -Wl,--pop-state)
# nodelete: the runtime's threads still call back after it has unloaded its profiler.
# now: if a libc lacks a function, the load must fail, and not the program at the first call.
target_link_options(agent PRIVATE
    LINKER:--version-script=${CMAKE_CURRENT_LIST_DIR}/agent.map
    LINKER:-z,nodelete
    LINKER:-z,now
    LINKER:-z,defs)
# The compiler makes calls to these late, when optimising across files has already dropped them.
set_source_files_properties(src/agent/core/fortify.c PROPERTIES COMPILE_OPTIONS "-fno-lto;-fno-builtin")
# src/agent/core/allocation.c notices each allocation that fails.
target_link_options(agent PRIVATE LINKER:--wrap=malloc,--wrap=calloc,--wrap=realloc)

foreach(target agent ${agent_parts})
    get_target_property(type ${target} TYPE)
    if(NOT type STREQUAL INTERFACE_LIBRARY)
        target_compile_options(${target} PRIVATE -include${CMAKE_CURRENT_LIST_DIR}/before_c23.h)
    endif()
endforeach()

# The agent runs between compilations, which leave the processor's caches cold. Inlining across
# files makes it touch less code, and takes a tenth off its cost. The objects also hold ordinary
# code, which everything else links.
option(JITLEDGER_LTO "Optimise the agent across files, which makes it slow to link" ON)
if(JITLEDGER_LTO AND CMAKE_C_COMPILER_ID STREQUAL GNU)
    foreach(target agent ${agent_parts})
        target_compile_options(${target} PRIVATE -flto -ffat-lto-objects)
    endforeach()
    # Versions of symbols are set in assembly, which must end up in one file with their uses.
    target_link_options(agent PRIVATE -flto -flto-partition=one)
endif()

install(TARGETS agent DESTINATION lib/jitledger)
