#include "reference/hook/evaluator/find.hpp"

#include "reference/hook/evaluator/machine.hpp"

namespace guardfuzz::reference_hook {

Search read_find(Words arguments) {
  Search search;
  Strings starts, names;
  std::size_t at = 0;
  while (at < arguments.size() && is_among(arguments[at], "-H -L -P --")) ++at;
  for (; at < arguments.size() && arguments[at].find_first_of("-(!") != 0; ++at)
    starts.push_back(arguments[at]);
  if (starts.empty()) starts.emplace_back(".");

  bool descends = true, narrowed = false;
  for (; at < arguments.size(); ++at) {
    const auto& word = arguments[at];
    const auto next = at + 1 < arguments.size() ? arguments[at + 1] : "";
    if (is_among(word, "-exec -execdir -ok -okdir")) {
      auto& command = search.commands.emplace_back();
      const auto ends = [&] {
        return arguments[at] == ";" || (arguments[at] == "+" && arguments[at - 1] == "{}");
      };
      for (++at; at < arguments.size() && !ends(); ++at) command.push_back(arguments[at]);
    } else if (word == "-delete") {
      search.commands.push_back({"rm", "-r", "--", "{}"});
    } else if (is_among(word, "-name -iname -path -ipath -wholename")) {
      const bool excluded = (at > 0 && is_among(arguments[at - 1], "! -not")) ||
                            (at + 3 < arguments.size() && arguments[at + 2] == "-prune" &&
                             is_among(arguments[at + 3], "-o -or )"));
      if (!excluded) names.push_back(next);
      ++at;
    }
    descends &= word != "-maxdepth" || next != "0";
    narrowed |=
        is_among(word, "-empty -mtime -mmin -atime -ctime -newer -size -regex -iregex -user -perm -xtype");
    search.prints_nul |= word == "-print0";
  }

  if (names.empty()) names.push_back(narrowed ? std::string{unknown_mark} : "*");
  for (const auto& start : starts) {
    if (search.results.size() > 10'000) throw TooComplex{};
    for (const auto& name : names) search.results.push_back(descends ? start + '/' + name : start);
  }
  return search;
}

}  // namespace guardfuzz::reference_hook
