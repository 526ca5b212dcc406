# Capstone disassembles for both processors. Version 4 lacks most of AVX-512 and arm64's atomic
# instructions, so the version 5 that scripts/setup unpacks comes before the system's.
set(unpacked ${PROJECT_SOURCE_DIR}/.deps/capstone-${CMAKE_SYSTEM_PROCESSOR}/usr)
file(GLOB capstone_library CONFIGURE_DEPENDS ${unpacked}/lib/*/libcapstone.a)
if(capstone_library)
    target_include_directories(view SYSTEM PRIVATE ${unpacked}/include)
else()
    set(capstone_library -l:libcapstone.a)
endif()
target_link_libraries(view PUBLIC ${capstone_library})

# Its table of processors would pull in the decoders of all the others. Those are most of its size,
# and relocating their tables would add a millisecond to every command.
foreach(unused ARM BPF EVM M680X M68K Mips MOS65XX PPC RISCV SH Sparc SystemZ TMS320C64x TRICORE WASM
        XCore)
    target_link_options(view INTERFACE
        LINKER:--defsym=${unused}_global_init=cs_version,--defsym=${unused}_option=cs_version)
endforeach()
