cmake_minimum_required(VERSION 3.22)
project(noisegate VERSION 0.2.0 DESCRIPTION "A performance-regression gate for CI" LANGUAGES C)

option(NOISEGATE_TESTS "Build the tests" OFF)
option(NOISEGATE_STRICT "Make warnings errors" OFF)
option(NOISEGATE_SANITIZE "Build with AddressSanitizer and UBSan" OFF)

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()
set(CMAKE_C_STANDARD 11)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
add_compile_definitions(_GNU_SOURCE)
add_compile_options(-Wall -Wextra -Wshadow -Wformat=2 -Wstrict-prototypes -Wmissing-prototypes
                    -Wno-missing-field-initializers $<$<BOOL:${NOISEGATE_STRICT}>:-Werror>)
# Clang takes a variable that exists only for its cleanup to be unused.
add_compile_options($<$<C_COMPILER_ID:Clang>:-Wno-unused-variable>)
include_directories(${PROJECT_SOURCE_DIR})

# noisegate finds its helpers at ../lib/noisegate, so the build tree is laid out like a prefix.
set(HELPER_DIR lib/noisegate)
option(CMAKE_INSTALL_RPATH_USE_LINK_PATH "Find libraries where they were at build time" ON)

find_package(PkgConfig REQUIRED)
pkg_check_modules(GLIB REQUIRED IMPORTED_TARGET glib-2.0>=2.72)
add_compile_definitions(GLIB_VERSION_MIN_REQUIRED=GLIB_VERSION_2_72
                        GLIB_VERSION_MAX_ALLOWED=GLIB_VERSION_2_72)
pkg_check_modules(CJSON REQUIRED IMPORTED_TARGET libcjson)

# One library for a folder and all below it. LINKS lists what it may include.
function(noisegate_layer name)
  cmake_parse_arguments(LAYER "" "" LINKS ${ARGN})
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
  list(FILTER sources EXCLUDE REGEX /main\\.c$)
  add_library(${name} OBJECT ${sources})
  target_link_libraries(${name} PUBLIC ${LAYER_LINKS})
  if(NOISEGATE_SANITIZE)
    target_compile_options(${name} PUBLIC -fsanitize=address,undefined -fno-sanitize-recover=all)
    target_link_options(${name} PUBLIC -fsanitize=address,undefined)
  endif()
  set_property(GLOBAL APPEND PROPERTY NOISEGATE_LAYERS ${name})
endfunction()

foreach(folder util gate config runner store report github engine cli helpers)
  add_subdirectory(${folder})
endforeach()
install(FILES include/noisegate.h DESTINATION include)
include(packaging/packaging.cmake)

add_executable(bench-verdict EXCLUDE_FROM_ALL bench/verdict.c)
target_link_libraries(bench-verdict PRIVATE gate util)

if(NOISEGATE_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
