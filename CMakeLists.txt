cmake_minimum_required(VERSION 4.4)
project(guardfuzz VERSION 0.3.0 LANGUAGES CXX)

if(NOT "${CMAKE_CXX_COMPILER_ID} ${CMAKE_CXX_COMPILER_VERSION}" MATCHES "^(GNU (1[6-9]|[2-9][0-9])|Clang (2[2-9]|[3-9][0-9]))")
  message(FATAL_ERROR "guardfuzz needs GCC 16, or clang 22 with its library; scripts/toolchain installs GCC.")
endif()

option(GUARDFUZZ_BUILD_TESTS "Build the tests and benchmarks" ${PROJECT_IS_TOP_LEVEL})

set(CMAKE_CXX_STANDARD 23)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
# Designated initializers leave members at their defaults on purpose.
add_compile_options(-Wall -Wextra -Wpedantic -Wshadow -Wno-missing-field-initializers)
# The programs start again inside the sandbox, which does not show the compiler's folder.
add_link_options(-static-libstdc++ -static-libgcc)

if(CMAKE_CXX_COMPILER_ID STREQUAL GNU)
  # GCC takes a source file that a unity build includes for a header, and a copy of an empty optional for a read.
  add_compile_options(-Wno-subobject-linkage -Wno-maybe-uninitialized)
  # It also takes Asio's own allocator of coroutine frames for a mismatch of new and delete.
  add_compile_definitions(BOOST_ASIO_DISABLE_AWAITABLE_FRAME_RECYCLING)
endif()

include(GNUInstallDirs)
include(cmake/dependencies.cmake)
include(cmake/layers.cmake)

guardfuzz_layer(oracle PUBLIC nlohmann_json::nlohmann_json Boost::headers PRIVATE PkgConfig::pcre2 PkgConfig::idn2)
guardfuzz_layer(corpus)
guardfuzz_embed(guardfuzz_corpus corpus/seeds/* corpus/catalogue/* corpus/world/* corpus/fixtures.json corpus/flaws.json corpus/package_runners.json corpus/programs.json corpus/dictionaries/* targets/shims/* reports/assets/*
                corpus/recordings/hooks/decisions.jsonl corpus/recordings/hooks/http_hooks.jsonl
                corpus/recordings/hooks/matchers.jsonl corpus/recordings/hooks/payloads.jsonl
                corpus/recordings/hooks/permission_requests.jsonl corpus/recordings/agents/*/replies.jsonl
                corpus/recordings/agents/*/payloads.jsonl corpus/recordings/agents/*/files.jsonl
                corpus/recordings/sandbox/proxy.jsonl corpus/recordings/sandbox/fixture.json corpus/routes.json)
guardfuzz_layer(generators PUBLIC guardfuzz::oracle PRIVATE guardfuzz::corpus)
guardfuzz_layer(targets PUBLIC guardfuzz::oracle
                PRIVATE guardfuzz::corpus OpenSSL::SSL PkgConfig::pcre2 Threads::Threads)
guardfuzz_layer(reports PUBLIC guardfuzz::oracle PRIVATE guardfuzz::corpus PkgConfig::pugixml)
guardfuzz_layer(harness PUBLIC guardfuzz::generators guardfuzz::targets guardfuzz::reports
                PRIVATE guardfuzz::corpus CLI11::CLI11)
guardfuzz_layer(reference PUBLIC guardfuzz::targets PRIVATE OpenSSL::SSL)
target_compile_definitions(guardfuzz_reports PRIVATE GUARDFUZZ_VERSION="${PROJECT_VERSION}")

add_executable(guardfuzz harness/main.cpp)
target_link_libraries(guardfuzz PRIVATE guardfuzz::harness)
add_executable(guardfuzz-ref reference/main.cpp)
target_link_libraries(guardfuzz-ref PRIVATE guardfuzz::reference)

include(cmake/libfuzzer.cmake)
include(cmake/install.cmake)

if(GUARDFUZZ_BUILD_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
