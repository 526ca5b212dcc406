if(NOT CMAKE_BUILD_TYPE)
    set(CMAKE_BUILD_TYPE RelWithDebInfo CACHE STRING "Build type" FORCE)
endif()

set(CMAKE_C_STANDARD 11)
set(CMAKE_C_STANDARD_REQUIRED ON)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

include_directories(src)
add_compile_definitions(_GNU_SOURCE JITLEDGER_VERSION="${PROJECT_VERSION}")
# The agent walks the frame-pointer chain, which starts in its own frames.
add_compile_options(-Wall -Wextra -Werror -fno-omit-frame-pointer)
if(CMAKE_SYSTEM_PROCESSOR STREQUAL aarch64)
    add_compile_options(-mbranch-protection=pac-ret)
endif()
add_compile_options(-ffunction-sections -fdata-sections)
# Every library that is loaded costs start-up time.
add_link_options(LINKER:--as-needed LINKER:--gc-sections LINKER:-z,noexecstack)

# Only the agent undoes this.
add_link_options(-fno-lto)

add_library(product_flags INTERFACE)
target_compile_options(product_flags INTERFACE -Wconversion)

# Distributions differ in their default fortification, and with it in what they warn about.
add_compile_options(-U_FORTIFY_SOURCE)
if(JITLEDGER_SANITIZE)
    add_compile_options(-O1 -fsanitize=address,undefined -fno-sanitize-recover=all)
    add_link_options(-fsanitize=address,undefined)
else()
    add_compile_options($<$<NOT:$<CONFIG:Debug>>:-D_FORTIFY_SOURCE=2>)
endif()
