# A project of its own, since everything in it needs clang. See run.sh.
cmake_minimum_required(VERSION 3.22)
project(noisegate_fuzz C)

set(NOISEGATE_SANITIZE ON CACHE BOOL "")
add_subdirectory(../.. noisegate EXCLUDE_FROM_ALL)
get_property(layers GLOBAL PROPERTY NOISEGATE_LAYERS)
foreach(layer ${layers})
  target_compile_options(${layer} PUBLIC -fsanitize=fuzzer-no-link)
endforeach()

function(fuzz_target name source)
  add_executable(fuzz-${name} ${source})
  target_include_directories(fuzz-${name} PRIVATE ../..)
  target_compile_definitions(fuzz-${name} PRIVATE _GNU_SOURCE ${ARGN})
  target_link_libraries(fuzz-${name} PRIVATE ${layers} -fsanitize=fuzzer)
endfunction()

# Each file is a target, but format.c is one for each format that has a fixture.
file(GLOB sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *.c)
list(REMOVE_ITEM sources format.c)
foreach(source ${sources})
  get_filename_component(name ${source} NAME_WE)
  fuzz_target(${name} ${source})
endforeach()

file(GLOB fixtures CONFIGURE_DEPENDS ../fixtures/formats/*)
foreach(fixture ${fixtures})
  get_filename_component(name ${fixture} NAME_WE)
  if(NOT TARGET fuzz-${name})
    fuzz_target(${name} format.c FORMAT="${name}")
  endif()
endforeach()
