include(CMakeFindDependencyMacro)

find_dependency(Boost 1.81 CONFIG)
find_dependency(nlohmann_json 3.11)
find_dependency(PkgConfig)
pkg_check_modules(idn2 REQUIRED QUIET IMPORTED_TARGET libidn2)
pkg_check_modules(pcre2 REQUIRED QUIET IMPORTED_TARGET libpcre2-8)

include(${CMAKE_CURRENT_LIST_DIR}/guardfuzz-targets.cmake)
