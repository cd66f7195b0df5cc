FROM gcr.io/oss-fuzz-base/base-builder:ubuntu-24-04
RUN apt-get update && apt-get install -y --no-install-recommends \
    libboost-dev libcli11-dev libidn2-dev libpcre2-dev libpugixml-dev librapidcheck-dev libssl-dev \
    libtomlplusplus-dev ninja-build nlohmann-json3-dev pkg-config
COPY . $SRC/project
WORKDIR $SRC/project
COPY .clusterfuzzlite/build.sh $SRC/
