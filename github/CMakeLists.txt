pkg_check_modules(CURL REQUIRED IMPORTED_TARGET libcurl>=7.85)
noisegate_layer(github LINKS config PkgConfig::CURL)
