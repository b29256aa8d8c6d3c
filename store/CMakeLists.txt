pkg_check_modules(SQLITE REQUIRED IMPORTED_TARGET GLOBAL sqlite3>=3.38)
find_library(CSV_LIBRARY csv REQUIRED)
noisegate_layer(store LINKS config PkgConfig::SQLITE ${CSV_LIBRARY})

# schema/N.sql leads from version N - 1 to N. Each becomes a string in schema_steps.inc.
set(steps "")
foreach(version 1 2 3)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS schema/${version}.sql)
  file(READ schema/${version}.sql script HEX)
  string(REGEX REPLACE "(..)" "\\\\x\\1" script ${script})
  string(APPEND steps "\"${script}\",\n")
endforeach()
file(CONFIGURE OUTPUT schema_steps.inc CONTENT "${steps}")
target_include_directories(store PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
