option(GUARDFUZZ_PEER_TESTS "Build the tests that run third-party programs" ON)

find_package(GTest REQUIRED)
find_package(rapidcheck REQUIRED)
# Its headers use std::aligned_storage.
target_compile_options(rapidcheck INTERFACE -Wno-deprecated-declarations)

file(GLOB support_sources CONFIGURE_DEPENDS support/*.cpp)
add_library(test_support STATIC ${support_sources})
target_link_libraries(test_support PUBLIC guardfuzz::harness guardfuzz::reference guardfuzz::corpus GTest::gmock rapidcheck)
# A benchmark has its own main(), so that of the tests must stay a separate object.
set_target_properties(test_support PROPERTIES UNITY_BUILD OFF)
target_compile_definitions(test_support PRIVATE GUARDFUZZ_SOURCE_DIR="${PROJECT_SOURCE_DIR}"
                           GUARDFUZZ_BIN_DIR="${CMAKE_RUNTIME_OUTPUT_DIRECTORY}")

# Each folder with *_test.cpp files is one program. A folder with its own CMakeLists.txt adds more.
file(GLOB test_sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} */*_test.cpp */CMakeLists.txt)
list(TRANSFORM test_sources REPLACE "/.*" "" OUTPUT_VARIABLE areas)
list(REMOVE_DUPLICATES areas)
foreach(area IN LISTS areas)
  set(sources ${test_sources})
  list(FILTER sources INCLUDE REGEX "^${area}/.*_test\\.cpp$")
  if(sources)
    add_executable(${area}_tests ${sources})
    target_link_libraries(${area}_tests PRIVATE test_support)
    # Compiling the tests takes longer than running them.
    target_compile_options(${area}_tests PRIVATE -O0)
    add_dependencies(${area}_tests guardfuzz guardfuzz-ref)
    add_test(NAME ${area} COMMAND ${area}_tests --gtest_brief=1)
    set_tests_properties(${area} PROPERTIES TIMEOUT 1800)
    if(area MATCHES "^peers_" AND NOT GUARDFUZZ_PEER_TESTS)
      set_target_properties(${area}_tests PROPERTIES EXCLUDE_FROM_ALL ON)
    endif()
  endif()
  if(EXISTS ${CMAKE_CURRENT_SOURCE_DIR}/${area}/CMakeLists.txt)
    add_subdirectory(${area})
  endif()
endforeach()

# Some of the client's rules depend on timing.
set_tests_properties(peers_client PROPERTIES RUN_SERIAL ON)

# Each bench/NAME.cpp is a program, bench_NAME, that scripts/bench builds and runs.
file(GLOB bench_sources CONFIGURE_DEPENDS bench/*.cpp)
add_custom_target(benchmarks)
foreach(source IN LISTS bench_sources)
  get_filename_component(name ${source} NAME_WE)
  add_executable(bench_${name} EXCLUDE_FROM_ALL ${source})
  target_link_libraries(bench_${name} PRIVATE test_support)
  add_dependencies(benchmarks bench_${name})
endforeach()
