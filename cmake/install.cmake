# What `make install` and the packages hold, besides the agent.

# The man pages come from the program's help, so a build for another processor has none.
if(NOT CMAKE_CROSSCOMPILING)
    find_program(SCDOC scdoc REQUIRED)
    file(GLOB man_sources CONFIGURE_DEPENDS packaging/man/*)
    add_custom_command(OUTPUT man/jitledger.1
        COMMAND ${PROJECT_SOURCE_DIR}/packaging/man/generate $<TARGET_FILE:jitledger> man
        DEPENDS jitledger ${man_sources}
        VERBATIM)
    add_custom_target(man_pages ALL DEPENDS man/jitledger.1)
    install(DIRECTORY ${PROJECT_BINARY_DIR}/man/ DESTINATION share/man/man1)
endif()

install(TARGETS jitledger DESTINATION bin)
install(FILES ${completions}/jitledger.bash
    DESTINATION share/bash-completion/completions RENAME jitledger)
install(FILES ${completions}/jitledger.zsh DESTINATION share/zsh/site-functions RENAME _jitledger)
install(FILES ${completions}/jitledger.fish DESTINATION share/fish/vendor_completions.d)
install(FILES README.md LICENSE DESTINATION share/doc/jitledger)
install(FILES examples/policy.ini DESTINATION share/doc/jitledger/examples)
install(DIRECTORY docs DESTINATION share/doc/jitledger)
install(DIRECTORY fleet DESTINATION share/jitledger)
