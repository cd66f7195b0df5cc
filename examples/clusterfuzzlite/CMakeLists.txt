cmake_minimum_required(VERSION 4.4)
project(guard_fuzzer LANGUAGES CXX)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)

add_subdirectory(${GUARDFUZZ_SOURCE} guardfuzz EXCLUDE_FROM_ALL)

# Add your guard's sources here.
add_executable(guard_fuzzer guard_fuzzer.cpp guard.cpp)
target_link_libraries(guard_fuzzer PRIVATE guardfuzz::generators $ENV{LIB_FUZZING_ENGINE})
