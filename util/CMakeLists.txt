noisegate_layer(util LINKS PkgConfig::GLIB PkgConfig::CJSON m)
target_compile_definitions(util PUBLIC NOISEGATE_VERSION="${PROJECT_VERSION}")
