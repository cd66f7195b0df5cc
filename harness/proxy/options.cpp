#include "harness/proxy/options.hpp"

namespace guardfuzz {

Options ProxyOptions::options() {
  const auto add_features = [this](const std::string& list) {
    supported_ += "," + list;
    features = ProxyFeatures::parse(supported_);
  };
  return {
      {"supports", "LIST",
       "what the proxy implements: connect, http (the default is these two), socks5, resolve, mask, or all",
       add_features, Option::Count::many},
      seconds_option("start-timeout", "time limit for the proxy to open its port (default 30)",
                     start_timeout)};
}

}  // namespace guardfuzz
