# Preloaded into other people's programs, so it uses libc alone and is never sanitized.
add_library(exec_log MODULE files.c notes.c programs.c)
target_compile_options(exec_log PRIVATE -U_FORTIFY_SOURCE) # whose open64 is an inline function
target_link_libraries(exec_log PRIVATE ${CMAKE_DL_LIBS})
set_target_properties(exec_log PROPERTIES PREFIX ""
                      LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/${HELPER_DIR})
add_dependencies(runner exec_log)
install(TARGETS exec_log DESTINATION ${HELPER_DIR})
