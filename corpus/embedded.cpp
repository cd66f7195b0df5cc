#include "corpus/embedded.hpp"

#include <map>

// Puts a file's bytes between two symbols.
// NOLINTBEGIN(bugprone-macro-parentheses)
#define EMBED(name, path)                                                                    \
  asm(".pushsection .rodata\n" #name ": .incbin \"" path "\"\n" #name "_end:\n.popsection"); \
  extern "C" __attribute__((visibility("hidden"))) const char name[], name##_end[];
// NOLINTEND(bugprone-macro-parentheses)
#include "embedded_data.inc"

namespace guardfuzz {

std::string_view embedded_file(std::string_view path) {
  static const std::map<std::string_view, std::string_view> files{
#include "embedded_files.inc"
  };
  return files.at(path);
}

}  // namespace guardfuzz
