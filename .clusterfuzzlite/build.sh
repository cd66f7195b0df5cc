#!/bin/bash
# Builds the parsers' fuzzers under the OSS-Fuzz contract. Runs at the top of the source tree.
set -euo pipefail

# The distribution's C++ libraries are built against libstdc++, so it has to replace the contract's libc++.
# shellcheck disable=SC2016
cmake -S . -B "$WORK" -G Ninja --toolchain "$PWD/cmake/clang.cmake" -DCMAKE_BUILD_TYPE=None -DCMAKE_UNITY_BUILD=ON \
  -DCMAKE_CXX_COMPILER="$CXX" -DCMAKE_CXX_FLAGS="${CXXFLAGS//-stdlib=libc++/} -D_GLIBCXX_ASSERTIONS" \
  -DGUARDFUZZ_FUZZERS=ON -DGUARDFUZZ_FUZZING_ENGINE="$LIB_FUZZING_ENGINE" \
  -DCMAKE_BUILD_RPATH='$ORIGIN/lib' -DCMAKE_EXE_LINKER_FLAGS=-Wl,--disable-new-dtags
cmake --build "$WORK" --target fuzzers

mkdir -p "$OUT/lib"
for seeds in corpus/fuzz/*.seeds; do
  name=$(basename "$seeds" .seeds)
  cp "$WORK/bin/fuzz_$name" "$OUT/"
  cp "corpus/fuzz/$name.dict" "$OUT/fuzz_$name.dict"
  printf '[libfuzzer]\nmax_len = 1024\n' >"$OUT/fuzz_$name.options"
  python3 tests/fuzz/seeds.py zip "$seeds" "$OUT/fuzz_${name}_seed_corpus.zip"
  # The fuzzers run in an image that has only the C library.
  ldd "$WORK/bin/fuzz_$name" | awk '$3 ~ /^\// && $1 !~ /^lib(c|m|dl|pthread|rt|resolv)\.so/ { print $3 }' | xargs -r cp -t "$OUT/lib"
done
