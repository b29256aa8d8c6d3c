foreach(script environment.py noisegate_pytest.py watch_imports.py)
  configure_file(${script} ${PROJECT_BINARY_DIR}/${HELPER_DIR}/${script} COPYONLY)
  install(FILES ${script} DESTINATION ${HELPER_DIR})
endforeach()
