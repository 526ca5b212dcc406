# Embeds the files of src/page in a C source, for `report --html`. At build time it runs as a script.
if(NOT CMAKE_SCRIPT_MODE_FILE)
    file(GLOB page_files CONFIGURE_DEPENDS src/page/*)
    set(page_source ${PROJECT_BINARY_DIR}/page_files.c)
    add_custom_command(OUTPUT ${page_source}
        COMMAND ${CMAKE_COMMAND} -DPAGE=${PROJECT_SOURCE_DIR}/src/page -DOUTPUT=${page_source}
            -P ${CMAKE_CURRENT_LIST_FILE}
        DEPENDS ${page_files} ${CMAKE_CURRENT_LIST_FILE}
        VERBATIM)
    return()
endif()

function(embed name text)
    string(HEX "${text}" hex)
    string(REGEX REPLACE "(..)" "0x\\1," bytes "${hex}")
    file(APPEND ${OUTPUT} "const unsigned char ${name}[] = {${bytes}0};\n")
endfunction()

# The modules are joined into one script, so their imports are removed. Only main.js acts when it is
# loaded, so it comes last.
file(GLOB modules RELATIVE ${PAGE} ${PAGE}/*.js)
list(REMOVE_ITEM modules main.js)
foreach(module ${modules} main.js)
    file(READ ${PAGE}/${module} text)
    string(REGEX REPLACE "\nimport [^;]*;" "" text "${text}")
    string(APPEND script "${text}")
endforeach()
file(READ ${PAGE}/page.html markup)
file(READ ${PAGE}/page.css style)
file(READ ${PAGE}/sections.css sections)

file(WRITE ${OUTPUT} "#include \"export/html/files.h\"\n")
embed(page_markup "${markup}")
embed(page_style "${style}${sections}")
embed(page_script "${script}")
