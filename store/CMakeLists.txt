pkg_check_modules(SQLITE REQUIRED IMPORTED_TARGET GLOBAL sqlite3>=3.38)
noisegate_layer(store LINKS config PkgConfig::SQLITE)
