pkg_check_modules(GIT REQUIRED IMPORTED_TARGET libgit2>=1.5)
pkg_check_modules(ELF REQUIRED IMPORTED_TARGET libelf)
pkg_check_modules(XXHASH REQUIRED IMPORTED_TARGET libxxhash)
pkg_check_modules(CODECS REQUIRED IMPORTED_TARGET libzstd liblz4 libarchive>=3.6)
find_library(CSV_LIBRARY csv REQUIRED)

# libstdc++ is here for __cxa_demangle alone.
noisegate_layer(runner
                LINKS config PkgConfig::GIT PkgConfig::ELF PkgConfig::XXHASH PkgConfig::CODECS
                      ${CSV_LIBRARY} stdc++ ${CMAKE_DL_LIBS})
