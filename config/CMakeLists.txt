pkg_check_modules(YAML REQUIRED IMPORTED_TARGET yaml-0.1)
noisegate_layer(config LINKS gate PkgConfig::YAML)
