noisegate_layer(cli LINKS engine)

get_property(layers GLOBAL PROPERTY NOISEGATE_LAYERS)
add_executable(noisegate main.c)
target_link_libraries(noisegate PRIVATE ${layers})
set_target_properties(noisegate PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
install(TARGETS noisegate DESTINATION bin)
