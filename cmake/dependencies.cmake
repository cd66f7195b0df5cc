# Static libraries make the programs start faster, and let one build also give the static program.
set(CMAKE_FIND_LIBRARY_SUFFIXES .a .so)
# This adds the libraries that the system's OpenSSL was built with, such as zlib and zstd.
set(OPENSSL_USE_STATIC_LIBS ON)

find_package(Boost 1.81 CONFIG REQUIRED)
find_package(CLI11 REQUIRED)
find_package(nlohmann_json 3.11 REQUIRED)
find_package(OpenSSL 3 REQUIRED)
find_package(PkgConfig REQUIRED)
find_package(Threads REQUIRED)
# Only its header is used: Debian has no static library of it.
find_package(tomlplusplus REQUIRED)
pkg_check_modules(idn2 REQUIRED IMPORTED_TARGET libidn2)
find_library(unistring unistring REQUIRED)
pkg_check_modules(pcre2 REQUIRED IMPORTED_TARGET libpcre2-8)
pkg_check_modules(pugixml REQUIRED IMPORTED_TARGET pugixml)
target_compile_definitions(PkgConfig::pcre2 INTERFACE PCRE2_CODE_UNIT_WIDTH=8)
target_link_libraries(PkgConfig::idn2 INTERFACE ${unistring})
