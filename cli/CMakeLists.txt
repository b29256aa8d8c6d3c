noisegate_layer(cli WITH commands stages LINKS runner report store github)

get_property(layers GLOBAL PROPERTY NOISEGATE_LAYERS)
add_executable(noisegate main.c)
target_link_libraries(noisegate PRIVATE ${layers})
set_target_properties(noisegate PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
install(TARGETS noisegate DESTINATION bin)
