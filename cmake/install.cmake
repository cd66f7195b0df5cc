include(CMakePackageConfigHelpers)

install(TARGETS guardfuzz guardfuzz-ref COMPONENT programs)
install(DIRECTORY docs examples DESTINATION ${CMAKE_INSTALL_DOCDIR} USE_SOURCE_PERMISSIONS COMPONENT manual
        PATTERN __pycache__ EXCLUDE)
install(FILES README.md LICENSE CHANGELOG.md DESTINATION ${CMAKE_INSTALL_DOCDIR} COMPONENT manual)

# find_package(guardfuzz) gives the layers that need no process or file.
set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/guardfuzz)
install(TARGETS guardfuzz_oracle guardfuzz_corpus guardfuzz_generators EXPORT guardfuzz COMPONENT library)
install(DIRECTORY oracle generators DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/guardfuzz COMPONENT library
        FILES_MATCHING PATTERN *.hpp)
install(EXPORT guardfuzz NAMESPACE guardfuzz:: FILE guardfuzz-targets.cmake DESTINATION ${package_folder}
        COMPONENT library)
write_basic_package_version_file(guardfuzz-config-version.cmake COMPATIBILITY SameMinorVersion)
install(FILES cmake/guardfuzz-config.cmake ${PROJECT_BINARY_DIR}/guardfuzz-config-version.cmake
        DESTINATION ${package_folder} COMPONENT library)

# What scripts/package ships: the same programs, needing no shared library.
foreach(program guardfuzz guardfuzz-ref)
  get_target_property(sources ${program} SOURCES)
  add_executable(${program}-static EXCLUDE_FROM_ALL ${sources})
  target_link_libraries(${program}-static PRIVATE $<TARGET_PROPERTY:${program},LINK_LIBRARIES>)
  target_link_options(${program}-static PRIVATE -static -s)
  set_target_properties(${program}-static PROPERTIES OUTPUT_NAME ${program}
                        RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/static)
endforeach()
