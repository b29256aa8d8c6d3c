get_property(layers GLOBAL PROPERTY NOISEGATE_LAYERS)

# unit/ mirrors the tree, and each file is one GLib test program. It is built in bin/, to find the
# helpers as noisegate does.
file(GLOB_RECURSE units CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} unit/*.c)
foreach(source ${units})
  string(REGEX REPLACE "\\.c$" "" name ${source})
  string(REPLACE / - target ${name})
  add_executable(${target} ${source})
  target_link_libraries(${target} PRIVATE ${layers})
  target_compile_definitions(${target} PRIVATE FIXTURES="${CMAKE_CURRENT_SOURCE_DIR}/fixtures")
  set_target_properties(${target} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
  add_test(NAME ${name} COMMAND ${target})
  set_tests_properties(${name} PROPERTIES ENVIRONMENT G_SLICE=always-malloc)
endforeach()

# The fuzzers link only with clang. Here they are compiled, so that they stay in step and are linted.
file(GLOB fuzzers CONFIGURE_DEPENDS fuzz/*.c)
add_library(fuzzers OBJECT ${fuzzers})
target_link_libraries(fuzzers PRIVATE ${layers})
target_compile_definitions(fuzzers PRIVATE FORMAT="json")
target_compile_options(fuzzers PRIVATE -Wno-missing-prototypes)

# A stand-in for the driver and CUPTI, so that the real tracer runs without a GPU.
if(TARGET noisegate-tracer)
  add_library(fake-cuda MODULE fixtures/gpu/cuda.c)
  target_include_directories(fake-cuda SYSTEM PRIVATE
                             $<TARGET_PROPERTY:noisegate-tracer,INCLUDE_DIRECTORIES>)
  target_link_libraries(fake-cuda PRIVATE ${CMAKE_DL_LIBS} pthread)
endif()

# e2e/test_NAME.py drives the real binary.
find_program(PYTEST NAMES pytest-3 pytest REQUIRED)
file(GLOB suites CONFIGURE_DEPENDS e2e/test_*.py)
foreach(suite ${suites})
  string(REGEX REPLACE ".*/test_(.*)\\.py$" "e2e/\\1" name ${suite})
  add_test(NAME ${name} COMMAND ${PYTEST} -q -rs -p no:cacheprovider ${suite})
  set_tests_properties(${name} PROPERTIES ENVIRONMENT NOISEGATE_BUILD=${PROJECT_BINARY_DIR})
endforeach()
