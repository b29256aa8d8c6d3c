# What runs outside noisegate's process. None of it links GLib, and none is sanitized.
foreach(helper launcher tracer python exec_log)
  add_subdirectory(${helper})
endforeach()
