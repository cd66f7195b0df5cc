#include "targets/sandbox/path_log.hpp"

#include <fcntl.h>
#include <sys/mman.h>

#include <format>
#include <set>

namespace guardfuzz {

PathLog::PathLog()
    : file_(static_cast<int>(checked(::memfd_create("paths", MFD_CLOEXEC), "make a log of paths"))) {
  // A hook's server and its commands have a tracer each.
  checked(::fcntl(file_.get(), F_SETFL, O_APPEND), "make a log of paths");
}

Strings PathLog::watched(Strings argv, std::size_t number) {
  argv.insert(argv.begin(), {"/proc/self/exe", std::string(tracer_flag), std::to_string(number)});
  return argv;
}

// Two letters, the program, a slash and the path, ended by a NUL.
std::string path_record(const PathUse& use) {
  return std::format("{}{:d}{}{}{}", static_cast<char>(use.kind), use.found, use.program, use.path.string(),
                     '\0');
}

std::vector<PathUse> PathLog::take() {
  const auto text = read_file(std::format("/proc/self/fd/{}", file_.get())).substr(taken_);
  auto records = split(text, '\0');
  taken_ += text.size() - records.back().size();
  records.pop_back();

  std::vector<PathUse> uses;
  std::set<std::string_view> seen;
  for (const auto& record : records) {
    const auto slash = record.find('/', 2);
    if (slash == std::string::npos || !seen.insert(record).second) continue;
    uses.push_back({static_cast<PathUse::Kind>(record[0]), record[1] == '1', record.substr(2, slash - 2),
                    record.substr(slash)});
  }
  return uses;
}

}  // namespace guardfuzz
