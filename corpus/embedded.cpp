#include "corpus/embedded.hpp"

#include <map>

namespace guardfuzz {

std::string_view embedded_file(std::string_view path) {
  static const std::map<std::string_view, std::string_view> files{
#include "embedded_files.inc"
  };
  return files.at(path);
}

}  // namespace guardfuzz
