add_executable(planted_proxy planted_proxy.cpp)
target_link_libraries(planted_proxy PRIVATE guardfuzz::reference)
add_dependencies(proxy_tests planted_proxy)
