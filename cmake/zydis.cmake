# Zydis is loaded at run time, by the name that goes with the headers which the build saw.
find_library(ZYDIS_LIBRARY Zydis REQUIRED)
execute_process(COMMAND ${CMAKE_OBJDUMP} -p ${ZYDIS_LIBRARY}
    OUTPUT_VARIABLE zydis_headers COMMAND_ERROR_IS_FATAL ANY)
if(NOT zydis_headers MATCHES "SONAME +([^\n]+)")
    message(FATAL_ERROR "${ZYDIS_LIBRARY} is not a shared library. Install Zydis as one.")
endif()
set(zydis_file ${CMAKE_MATCH_1})
target_compile_definitions(view PRIVATE ZYDIS_FILE="${zydis_file}")
