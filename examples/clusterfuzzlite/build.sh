#!/bin/bash
# Runs at the top of your repository, with this folder as .clusterfuzzlite and guardfuzz's source beside it.
set -euo pipefail
guardfuzz=$PWD/third_party/guardfuzz

# The distribution's C++ libraries are built against libstdc++, so it has to replace the contract's libc++.
# shellcheck disable=SC2016
cmake -S .clusterfuzzlite -B "$WORK" -G Ninja -DGUARDFUZZ_SOURCE="$guardfuzz" --toolchain "$guardfuzz/cmake/clang.cmake" \
  -DCMAKE_UNITY_BUILD=ON -DCMAKE_CXX_COMPILER="$CXX" -DCMAKE_CXX_FLAGS="${CXXFLAGS//-stdlib=libc++/}" \
  -DCMAKE_BUILD_RPATH='$ORIGIN/lib' -DCMAKE_EXE_LINKER_FLAGS=-Wl,--disable-new-dtags
cmake --build "$WORK"

# The fuzzer runs in an image that has only the C library.
mkdir -p "$OUT/lib"
cp "$WORK/guard_fuzzer" "$OUT/"
ldd "$WORK/guard_fuzzer" | awk '$3 ~ /^\// && $1 !~ /^lib(c|m|dl|pthread|rt|resolv)\.so/ { print $3 }' | xargs -r cp -t "$OUT/lib"
