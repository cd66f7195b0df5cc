# `guardfuzz fuzz` carries libFuzzer inside it. The archive comes with clang, and links under any compiler.
file(GLOB libfuzzer_folders /usr/lib/llvm-22/lib/clang/*/lib/* /usr/lib*/clang/*/lib/* /usr/local/lib/clang/*/lib/*)
list(FILTER libfuzzer_folders EXCLUDE REGEX "/i386-")
find_library(GUARDFUZZ_LIBFUZZER NAMES libclang_rt.fuzzer_no_main-${CMAKE_SYSTEM_PROCESSOR}.a libclang_rt.fuzzer_no_main.a
             PATHS ${libfuzzer_folders} DOC "libFuzzer without main(), from libclang-rt-22-dev" REQUIRED)
target_link_libraries(guardfuzz_harness PRIVATE ${GUARDFUZZ_LIBFUZZER} Threads::Threads)
