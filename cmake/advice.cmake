# Embeds the table of advice in a C source, whenever CMake runs. A change to the table makes it run.
set(advice_table ${PROJECT_SOURCE_DIR}/src/analysis/findings/advice.ini)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${advice_table})
file(READ ${advice_table} hex HEX)
string(REGEX REPLACE "(..)" "0x\\1," bytes "${hex}")
file(CONFIGURE OUTPUT ${PROJECT_BINARY_DIR}/built_in_advice.c
    CONTENT "const unsigned char built_in_advice[] = {@bytes@0};\n" @ONLY)
target_sources(analysis PRIVATE ${PROJECT_BINARY_DIR}/built_in_advice.c)
