FROM gcr.io/oss-fuzz-base/base-builder:ubuntu-24-04
# The image's CMake and C++ library are too old.
COPY --from=mambaorg/micromamba:2 /bin/micromamba /usr/local/bin/
COPY scripts/setup scripts/toolchain /opt/
RUN /opt/setup libraries && /opt/toolchain /opt/gcc16
ENV PATH=/opt/gcc16/bin:$PATH
COPY . $SRC/guardfuzz
WORKDIR $SRC/guardfuzz
COPY .clusterfuzzlite/build.sh $SRC/
