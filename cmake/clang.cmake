# A toolchain file for clang, which by itself would take the system's older C++ library, not that of the g++ on the PATH.
execute_process(COMMAND g++ -print-libgcc-file-name OUTPUT_VARIABLE libgcc COMMAND_ERROR_IS_FATAL ANY)
cmake_path(GET libgcc PARENT_PATH gcc_folder)
file(REAL_PATH ${gcc_folder} gcc_folder)
add_compile_options(--gcc-install-dir=${gcc_folder})
add_link_options(--gcc-install-dir=${gcc_folder} LINKER:-rpath,${gcc_folder})
