# Preloaded into other people's programs, so it uses libc alone and is never sanitized.
add_library(audit MODULE audit.c)
target_link_libraries(audit PRIVATE ${CMAKE_DL_LIBS})
set_target_properties(audit PROPERTIES PREFIX ""
                      LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/${HELPER_DIR})
add_dependencies(runner audit)
install(TARGETS audit DESTINATION ${HELPER_DIR})
