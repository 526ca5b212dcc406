# The toolchain for the processor that -DPROCESSOR names, such as aarch64. It takes the libraries that
# `scripts/setup package` has unpacked.
set(CMAKE_SYSTEM_NAME Linux)
set(CMAKE_SYSTEM_PROCESSOR ${PROCESSOR})
set(CMAKE_TRY_COMPILE_PLATFORM_VARIABLES PROCESSOR)
set(CMAKE_C_COMPILER ${PROCESSOR}-linux-gnu-gcc)

get_filename_component(libraries ${CMAKE_CURRENT_LIST_DIR}/../.deps/libraries-${PROCESSOR}/usr ABSOLUTE)
set(CMAKE_C_STANDARD_INCLUDE_DIRECTORIES ${libraries}/include)
set(CMAKE_EXE_LINKER_FLAGS_INIT "\"-L${libraries}/lib/${PROCESSOR}-linux-gnu\"")
set(CMAKE_SHARED_LINKER_FLAGS_INIT ${CMAKE_EXE_LINKER_FLAGS_INIT})
