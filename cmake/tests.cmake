# Nothing here is built by default, so the product builds without cmocka.
enable_testing()
add_custom_target(unit_tests)
add_custom_target(test_helpers)

# Builds `target` into tests/ in the build folder, as a member of `group`.
function(add_to_tests group target)
    set_target_properties(${target} PROPERTIES
        EXCLUDE_FROM_ALL ON
        RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests
        LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
    target_include_directories(${target} PRIVATE tests/unit)
    add_dependencies(${group} ${target})
endfunction()

file(GLOB support_sources CONFIGURE_DEPENDS tests/unit/support/*.c)
if(support_sources)
    add_library(unit_support STATIC EXCLUDE_FROM_ALL ${support_sources})
    target_include_directories(unit_support PRIVATE tests/unit)
    target_link_libraries(unit_support PUBLIC ${all_parts} cmocka)
    set(support unit_support)
endif()

# The agent as a static library, from which tests/unit/test_agent_*.c take the parts that they need.
# A sanitized build has no agent whose objects it could share.
if(TARGET agent)
    set(agent_objects $<TARGET_OBJECTS:agent>)
else()
    file(GLOB_RECURSE agent_objects CONFIGURE_DEPENDS src/agent/*.c)
endif()
add_library(agent_logic STATIC EXCLUDE_FROM_ALL ${agent_objects})
set_target_properties(agent_logic PROPERTIES LINKER_LANGUAGE C)
target_link_libraries(agent_logic PUBLIC ${agent_parts} -l:libmd.a ${CMAKE_DL_LIBS})

file(GLOB sources CONFIGURE_DEPENDS tests/unit/test_*.c)
foreach(source ${sources})
    get_filename_component(name ${source} NAME_WE)
    add_executable(${name} ${source})
    if(name MATCHES "^test_agent_")
        target_link_libraries(${name} PRIVATE agent_logic)
    endif()
    target_link_libraries(${name} PRIVATE ${support} ${all_parts} cmocka)
    add_to_tests(unit_tests ${name})
    add_test(NAME ${name} COMMAND ${name} WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
    set_tests_properties(${name} PROPERTIES TIMEOUT 300)
endforeach()

# Programs that the end-to-end tests call.
file(GLOB sources CONFIGURE_DEPENDS tests/tools/*.c)
foreach(source ${sources})
    get_filename_component(name ${source} NAME_WE)
    add_executable(${name} ${source})
    target_link_libraries(${name} PRIVATE ${all_parts})
    add_to_tests(test_helpers ${name})
endforeach()

# Libraries that the end-to-end tests load into other processes.
file(GLOB sources CONFIGURE_DEPENDS tests/native/*.c)
foreach(source ${sources})
    get_filename_component(name ${source} NAME_WE)
    add_library(${name} SHARED ${source})
    set_target_properties(${name} PROPERTIES C_VISIBILITY_PRESET default)
    target_link_libraries(${name} PRIVATE pthread ${CMAKE_DL_LIBS})
    add_to_tests(test_helpers ${name})
endforeach()

if(TARGET agent)
    include(cmake/faults.cmake)
endif()
