FROM gcr.io/oss-fuzz-base/base-builder:ubuntu-24-04
RUN apt-get update && apt-get install -y --no-install-recommends \
    libboost-dev libboost-url-dev libcli11-dev libgmock-dev libgtest-dev libidn2-dev libpcre2-dev \
    libpugixml-dev librapidcheck-dev libssl-dev libtomlplusplus-dev ninja-build nlohmann-json3-dev pkg-config
COPY . $SRC/guardfuzz
WORKDIR $SRC/guardfuzz
COPY .clusterfuzzlite/build.sh $SRC/
