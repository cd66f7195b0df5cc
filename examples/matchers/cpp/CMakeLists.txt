cmake_minimum_required(VERSION 4.4)
project(matcher_example LANGUAGES CXX)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)

find_package(guardfuzz REQUIRED)
find_package(GTest REQUIRED)
find_package(rapidcheck REQUIRED)

add_executable(matcher_test matcher_test.cpp)
target_link_libraries(matcher_test PRIVATE guardfuzz::generators GTest::gtest_main rapidcheck)
