#include <cstdio>
#include <cstdlib>
#include <iostream>

#include "reference/guards.hpp"

int main(int argc, char** argv) {
  const std::string name = argc > 1 ? argv[1] : "";
  const bool help = name == "--help" || (argc > 2 && std::string_view(argv[2]) == "--help");
  try {
    if (name == "hook" && !help) {
      const int status = guardfuzz::run_reference_hook({argv + 2, argv + argc});
      // A hook starts once for each call, and under the sanitizers an orderly exit would double its time.
      std::_Exit(std::fflush(stdout) == 0 ? status : 2);
    }
    if (name == "proxy") return guardfuzz::run_reference_proxy({argv + 2, argv + argc});
  } catch (const std::exception& error) {
    std::cerr << "guardfuzz-ref: " << error.what() << '\n';
    return 2;
  }
  (help ? std::cout : std::cerr)
      << "Reference guards that pass guardfuzz's suites.\n\n"
         "Usage: guardfuzz-ref hook [--own VALUE]... [--allow VALUE]... [--deny-host HOST]...\n"
         "       guardfuzz-ref proxy --settings FILE --port N [--verbose]\n";
  return help ? 0 : 2;
}
