option(GUARDFUZZ_FUZZERS "Build a libFuzzer program for each parser (needs clang)" OFF)
set(GUARDFUZZ_FUZZING_ENGINE -fsanitize=fuzzer CACHE STRING "What the fuzzers link with")
find_package(Boost 1.81 CONFIG REQUIRED COMPONENTS url)

file(GLOB check_sources CONFIGURE_DEPENDS parsers/*.cpp)
list(TRANSFORM check_sources REPLACE ".*/(.*)\\.cpp" "\\1" OUTPUT_VARIABLE names)

# The ordinary tests replay each corpus.
list(TRANSFORM names REPLACE "(.+)" "FUZZ_TARGET(\\1)\n" OUTPUT_VARIABLE rows)
list(JOIN rows "" rows)
file(CONFIGURE OUTPUT ${PROJECT_BINARY_DIR}/generated/fuzz_targets.inc CONTENT "@rows@" @ONLY)
target_sources(fuzz_tests PRIVATE ${check_sources} ${PROJECT_SOURCE_DIR}/examples/clusterfuzzlite/guard_fuzzer.cpp)
target_include_directories(fuzz_tests PRIVATE ${PROJECT_BINARY_DIR}/generated)
target_link_libraries(fuzz_tests PRIVATE Boost::url)

if(NOT GUARDFUZZ_FUZZERS)
  return()
endif()

# The fuzzers get their own copy of the parsers, so that coverage counters slow down no other program.
add_library(fuzzed_parsers STATIC ${check_sources})
set_source_files_properties(${check_sources} PROPERTIES UNITY_GROUP checks)
set(patterns oracle/*.cpp reference/hook/*.cpp reference/proxy/requests.cpp
    reference/proxy/rewrite.cpp targets/proxy/http_reader.cpp targets/files.cpp
    targets/process/descriptor.cpp generators/hook/seeds.cpp generators/shell/command_text.cpp
    generators/program/invocation.cpp generators/program/knowledge.cpp generators/program/sql_text.cpp
    harness/output/baseline_file.cpp harness/cli/configuration_file.cpp)
foreach(pattern IN LISTS patterns)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/${pattern})
  list(FILTER sources EXCLUDE REGEX "/oracle/(lint|proxy)/")
  target_sources(fuzzed_parsers PRIVATE ${sources})
  string(REGEX MATCH "^[a-z]+" layer ${pattern})
  set_source_files_properties(${sources} PROPERTIES UNITY_GROUP ${layer})
endforeach()
# A case's input may be a proxy's.
set(sources proxy_case.cpp request.cpp topology.cpp)
list(TRANSFORM sources PREPEND ${PROJECT_SOURCE_DIR}/oracle/proxy/)
target_sources(fuzzed_parsers PRIVATE ${sources})
set_source_files_properties(${sources} PROPERTIES UNITY_GROUP proxy)
set_target_properties(fuzzed_parsers PROPERTIES UNITY_BUILD_MODE GROUP)
target_include_directories(fuzzed_parsers PUBLIC ${PROJECT_SOURCE_DIR})
target_compile_options(fuzzed_parsers PUBLIC -fsanitize=fuzzer-no-link)
target_link_libraries(fuzzed_parsers PRIVATE nlohmann_json::nlohmann_json guardfuzz::corpus
                      Boost::url PkgConfig::pcre2 PkgConfig::idn2)

add_custom_target(fuzzers)
foreach(name IN LISTS names)
  add_executable(fuzz_${name} entry.cpp)
  target_compile_definitions(fuzz_${name} PRIVATE FUZZ_TARGET=${name})
  target_link_libraries(fuzz_${name} PRIVATE fuzzed_parsers ${GUARDFUZZ_FUZZING_ENGINE})
  add_dependencies(fuzzers fuzz_${name})
endforeach()
