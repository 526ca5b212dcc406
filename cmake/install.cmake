# What `make install` and the packages hold, besides the agent.
find_program(SCDOC scdoc REQUIRED)
file(GLOB man_sources CONFIGURE_DEPENDS packaging/man/*)
add_custom_command(OUTPUT man/jitledger.1
    COMMAND ${PROJECT_SOURCE_DIR}/packaging/man/generate $<TARGET_FILE:jitledger> man
    DEPENDS jitledger ${man_sources}
    VERBATIM)
add_custom_target(man_pages ALL DEPENDS man/jitledger.1)

install(TARGETS jitledger DESTINATION bin)
install(DIRECTORY ${PROJECT_BINARY_DIR}/man/ DESTINATION share/man/man1)
install(FILES ${completions}/jitledger.bash
    DESTINATION share/bash-completion/completions RENAME jitledger)
install(FILES ${completions}/jitledger.zsh DESTINATION share/zsh/site-functions RENAME _jitledger)
install(FILES ${completions}/jitledger.fish DESTINATION share/fish/vendor_completions.d)
install(FILES README.md LICENSE DESTINATION share/doc/jitledger)
install(FILES examples/policy.ini DESTINATION share/doc/jitledger/examples)
install(DIRECTORY docs DESTINATION share/doc/jitledger)
install(DIRECTORY fleet DESTINATION share/jitledger)

# Only the packages bring their own Zydis.
file(REAL_PATH ${ZYDIS_LIBRARY} zydis_path)
install(FILES ${zydis_path} DESTINATION lib/jitledger RENAME ${zydis_file}
    COMPONENT bundled EXCLUDE_FROM_ALL)
