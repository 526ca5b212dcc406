cmake_minimum_required(VERSION 3.20)
project(jitledger VERSION 0.2.0 LANGUAGES C)

option(JITLEDGER_SANITIZE "Build with AddressSanitizer and UndefinedBehaviorSanitizer" OFF)

include(cmake/flags.cmake)

# One static library for the folder src/NAME. The other arguments are what it links.
function(add_part name)
    file(GLOB_RECURSE sources CONFIGURE_DEPENDS src/${name}/*.c)
    if(sources)
        add_library(${name} STATIC ${sources})
        target_link_libraries(${name} PUBLIC ${ARGN} PRIVATE product_flags)
    else()
        add_library(${name} INTERFACE)
        target_link_libraries(${name} INTERFACE ${ARGN})
    endif()
endfunction()

add_part(base pthread)
add_part(os base)
add_part(arch base)
add_part(clr base)
add_part(metadata base)
add_part(cil base metadata)
add_part(record base os)
add_part(control base record)
add_part(diagnostics base os)
add_part(import clr diagnostics record)
add_part(analysis base os metadata cil record -l:libjansson.a -l:libinih.a -l:libz.a m)
include(cmake/advice.cmake)
include(cmake/pprof.cmake)
add_part(view analysis arch)
include(cmake/capstone.cmake)
add_part(export view -l:libsqlite3.a -l:libmd.a pprof_messages m)
include(cmake/page.cmake)
target_sources(export PRIVATE ${page_source})
set(agent_parts control record cil metadata clr arch os base)
set(all_parts export view analysis import diagnostics ${agent_parts})

file(GLOB_RECURSE cli_sources CONFIGURE_DEPENDS src/cli/*.c)
if(cli_sources)
    add_executable(jitledger ${cli_sources})
    set(curses -l:libncursesw.a -l:libtinfo.a)
    target_link_libraries(jitledger PRIVATE ${all_parts} -l:libmd.a ${curses} -l:libutf8proc.a
        product_flags)
    # Static, so that it runs in any container. SQLite would load extensions, but is never asked to.
    if(NOT JITLEDGER_SANITIZE)
        target_link_options(jitledger PRIVATE -static-pie
            LINKER:--wrap=dlopen,--defsym=__wrap_dlopen=abort)
    endif()
    include(cmake/completions.cmake)
endif()

# A sanitized library cannot be loaded into a runtime that was built without the sanitizers.
if(NOT JITLEDGER_SANITIZE)
    include(cmake/agent.cmake)
    include(cmake/install.cmake)
endif()

if(NOT CMAKE_CROSSCOMPILING)
    include(cmake/tests.cmake)
    include(cmake/fuzz.cmake)
endif()
