# What is installed beside the programs. package.sh makes the release files.

# Everything that describes the command is written from the command itself.
set(described
    share/man/man1/noisegate.1
    share/bash-completion/completions/noisegate
    share/zsh/vendor-completions/_noisegate
    share/noisegate/noisegate.schema.json)
list(TRANSFORM described PREPEND ${PROJECT_BINARY_DIR}/ OUTPUT_VARIABLE outputs)
add_custom_command(OUTPUT ${outputs}
                   COMMAND ${CMAKE_CURRENT_LIST_DIR}/describe.sh $<TARGET_FILE:noisegate> ${outputs}
                   DEPENDS noisegate ${CMAKE_CURRENT_LIST_DIR}/describe.sh VERBATIM)
add_custom_target(descriptions ALL DEPENDS ${outputs})
foreach(path ${described})
  cmake_path(GET path PARENT_PATH folder)
  install(FILES ${PROJECT_BINARY_DIR}/${path} DESTINATION ${folder})
endforeach()
install(FILES packaging/SKILL.md DESTINATION share/noisegate/skills/noisegate)
install(FILES LICENSE DESTINATION share/doc/noisegate RENAME copyright)
install(FILES README.md CHANGELOG.md DESTINATION share/doc/noisegate OPTIONAL)
install(DIRECTORY docs DESTINATION share/doc/noisegate OPTIONAL)

# The tarball's libraries are found through an RPATH. Unlike a RUNPATH it holds for their own
# dependencies too, and unlike LD_LIBRARY_PATH it does not reach the benchmarks.
set_target_properties(noisegate PROPERTIES INSTALL_RPATH $ORIGIN/../${HELPER_DIR}/bundled)
target_link_options(noisegate PRIVATE LINKER:--disable-new-dtags)
