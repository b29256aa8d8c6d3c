# Static, so that it stays tiny and a benchmark's LD_PRELOAD or LD_LIBRARY_PATH cannot reach it.
add_executable(launcher launcher.c)
target_link_options(launcher PRIVATE -static)
set_target_properties(launcher PROPERTIES
                      RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/${HELPER_DIR})
add_dependencies(runner launcher)
install(TARGETS launcher DESTINATION ${HELPER_DIR})
