add_executable(planted_hook planted_hook.cpp blind_spots.cpp)
target_link_libraries(planted_hook PRIVATE guardfuzz::reference)
add_dependencies(planted_tests planted_hook)
