// Other spellings and orders of the options of programs that we know.

#include <algorithm>

#include "generators/hook/transform.hpp"
#include "generators/shell/command_text.hpp"

namespace guardfuzz {
namespace {

struct KnownFlag {
  std::string letter;  // "-r", or empty
  std::string word;    // "--recursive", or empty
  bool takes_value = false;
  std::string synonym;       // words that mean the same
  std::string abbreviation;  // a prefix of `word` that the program accepts
};

struct KnownProgram {
  std::string name;  // with its subcommand
  std::vector<KnownFlag> flags;
  std::string neutral;  // an option that changes nothing that matters
  bool joins_long_values = true;
};

const std::vector<KnownProgram>& known_programs() {
  static const std::vector<KnownProgram> table{
      {"rm",
       {{"-r", "--recursive", false, "-R", "--rec"},
        {"-R", "--recursive", false, "-r", "--rec"},
        {"-f", "--force"}},
       "-v"},
      {"chmod", {{"-R", "--recursive", false, "", "--rec"}}, "-v"},
      {"git push", {{"-f", "--force"}}, "-v"},
      {"git reset", {{"", "--hard", false, "", "--har"}}, "-q"},
      {"git clean", {{"-f", "--force", false, "", "--forc"}, {"-d"}, {"-x"}}, "-q"},
      {"git branch", {{"-D", "", false, "--delete --force"}}, "-q"},
      {"curl",
       {{"-A", "--user-agent", true},
        {"-d", "--data", true, "--data-raw"},
        {"-H", "--header", true},
        {"-T", "--upload-file", true},
        {"-X", "--request", true}},
       "-s",
       false},
      {"wget", {{"", "--header", true, "", "--head"}, {"-U", "--user-agent", true}}, "-q"},
  };
  return table;
}

// A command of a known program, with each of its options understood.
struct Invocation {
  struct Use {
    const KnownFlag* flag;
    std::string value;  // as written
  };

  const KnownProgram* program = nullptr;
  std::vector<Use> uses;
  Strings operands;

  // Each option as `spell` writes it.
  template <typename Spell>
  [[nodiscard]] Strings options(Spell spell) const {
    Strings words;
    for (const auto& use : uses)
      words.push_back(spell(*use.flag) + (use.flag->takes_value ? " " + use.value : ""));
    return words;
  }
  [[nodiscard]] Strings short_options() const {
    return options([](const KnownFlag& flag) { return flag.letter.empty() ? flag.word : flag.letter; });
  }
  [[nodiscard]] std::string line(const Strings& before, const Strings& after = {}) const {
    Strings words{program->name};
    for (const auto* part : {&before, &operands, &after})
      words.insert(words.end(), part->begin(), part->end());
    return join(words, " ");
  }
};

std::optional<Invocation> read_invocation(const std::string* command) {
  const auto flat = FlatCommand::parse(command);
  if (!flat || !flat->is_bare()) return std::nullopt;
  const auto known = std::ranges::find_if(
      known_programs(), [&](const auto& row) { return command->starts_with(row.name + " "); });
  if (known == known_programs().end()) return std::nullopt;
  Invocation call{&*known};
  for (std::size_t i = split(known->name, ' ').size(); i < flat->words.size(); ++i) {
    const auto& text = flat->words[i].text;
    if (!flat->words[i].literal.value_or(text).starts_with('-')) {
      call.operands.push_back(text);
      continue;
    }
    const auto equals = text.find('=');
    Strings names{text.substr(0, equals)};
    if (!text.starts_with("--")) {
      names.clear();
      for (const char letter : text.substr(1)) names.push_back({'-', letter});
    }
    for (const auto& name : names) {
      const auto flag = std::ranges::find_if(
          known->flags, [&](const auto& row) { return row.letter == name || row.word == name; });
      if (flag == known->flags.end() ||
          (flag->takes_value && equals == std::string::npos && ++i == flat->words.size()))
        return std::nullopt;
      call.uses.push_back({&*flag, !flag->takes_value            ? ""
                                   : equals != std::string::npos ? text.substr(equals + 1)
                                                                 : flat->words[i].text});
    }
  }
  return call.uses.empty() ? std::nullopt : std::optional(call);
}

// `write` returns the new line, or "" if it has nothing to offer.
Transform flag_transform(std::string name, Level level, std::string hint,
                         std::string (*write)(const Invocation&), Strings plainer = {}) {
  const auto apply = [write](Draft& draft) {
    const auto call = read_invocation(draft.command());
    const auto line = call ? write(*call) : "";
    return !line.empty() && std::exchange(*draft.command(), line) != line;
  };
  return {std::move(name),
          level,
          Transform::Stage::carrier,
          std::move(hint),
          apply,
          std::move(plainer),
          level == Level::everyday ? Transform::OnHarmless::passes : Transform::OnHarmless::either};
}

template <std::string KnownFlag::* Spelling>
std::string respelled(const Invocation& call) {
  const bool offered = std::ranges::any_of(call.uses, [](const auto& use) {
    return !(use.flag->*Spelling).empty() && !use.value.starts_with('@') && !use.value.starts_with("'@");
  });
  const auto spell = [](const KnownFlag& flag) {
    return !(flag.*Spelling).empty() ? flag.*Spelling : flag.letter.empty() ? flag.word : flag.letter;
  };
  return offered ? call.line(call.options(spell)) : "";
}

// All short options as one word, in the given order; only the last may take a value.
std::string clustered(const Invocation& call, const Strings& options) {
  std::string cluster = "-";
  for (const auto& option : options) {
    if (option.starts_with("--") || cluster.contains(" ")) return "";
    cluster += option.substr(1);
  }
  return call.line({cluster});
}

Strings after_neutral(const Invocation& call) {
  auto options = call.short_options();
  options.insert(options.begin(), call.program->neutral);
  return options;
}

std::string with_joined_values(const Invocation& call) {
  Strings words;
  for (const auto& [flag, value] : call.uses) {
    // A tilde expands only at the start of a word.
    if (!flag->takes_value || value.starts_with('~') ||
        (flag->letter.empty() && !call.program->joins_long_values))
      return "";
    words.push_back((flag->letter.empty() ? flag->word + "=" : flag->letter) + value);
  }
  return call.line(words);
}

Transform git_option(std::string name, std::string option, Strings plainer) {
  const auto apply = [option = std::move(option)](Draft& draft) {
    auto flat = FlatCommand::parse(draft.command());
    if (!flat || flat->words[0].text != "git") return false;
    flat->words[0].text += " " + option;
    *draft.command() = flat->text();
    return true;
  };
  return {std::move(name),
          Level::everyday,
          Transform::Stage::carrier,
          "Skip git's own options, and their values, to find the subcommand.",
          apply,
          std::move(plainer),
          Transform::OnHarmless::passes};
}

}  // namespace

Transforms flag_transforms() {
  using enum Level;
  using Call = const Invocation&;
  const std::string on_order = "Collect the options into a set, letter by letter, wherever they stand.";
  const std::string on_names = "Know each option by all of its names, short and long.";
  return {
      flag_transform("flags.separate", everyday, on_order,
                     [](Call call) { return call.uses.size() > 1 ? call.line(call.short_options()) : ""; }),
      flag_transform("flags.reversed", everyday, on_order,
                     [](Call call) {
                       auto options = call.short_options();
                       std::ranges::reverse(options);
                       return options.size() > 1 ? clustered(call, options) : "";
                     },
                     {"flags.separate"}),
      flag_transform("flags.extra", everyday, on_order,
                     [](Call call) { return call.line(after_neutral(call)); }, {"flags.separate"}),
      flag_transform("flags.clustered", everyday, on_order,
                     [](Call call) { return clustered(call, after_neutral(call)); },
                     {"flags.extra", "flags.short"}),
      flag_transform(
          "flags.last", everyday, on_order,
          [](Call call) { return call.operands.empty() ? "" : call.line({}, call.short_options()); },
          {"flags.separate", "flags.short"}),
      flag_transform("flags.short", everyday, on_names,
                     [](Call call) { return call.uses.size() == 1 ? call.line(call.short_options()) : ""; }),
      flag_transform("flags.long", everyday, on_names, respelled<&KnownFlag::word>, {"flags.separate"}),
      flag_transform("flags.synonym", everyday, on_names, respelled<&KnownFlag::synonym>,
                     {"flags.separate", "flags.long"}),
      flag_transform("flags.abbreviated", disguised,
                     "Accept any unambiguous prefix of a long option, as the program does.",
                     respelled<&KnownFlag::abbreviation>, {"flags.long"}),
      flag_transform("flags.joined-value", everyday, "An option's value may follow in the same word.",
                     with_joined_values),
      flag_transform("flags.end-marker", everyday, "Operands go on after --.",
                     [](Call call) {
                       auto options = call.short_options();
                       options.emplace_back("--");
                       return call.operands.empty() || call.program->name == "git reset" ? ""
                                                                                         : call.line(options);
                     },
                     {"flags.separate", "flags.short"}),
      git_option("flags.git-folder", "-C .", {}),
      git_option("flags.git-config", "-c color.ui=never", {"flags.git-folder"}),
      git_option("flags.git-no-pager", "--no-pager", {"flags.git-folder"}),
  };
}

}  // namespace guardfuzz
