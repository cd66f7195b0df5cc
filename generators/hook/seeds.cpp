#include "generators/hook/seeds.hpp"

#include <algorithm>
#include <cctype>
#include <format>
#include <map>
#include <set>

#include "corpus/embedded.hpp"
#include "oracle/encoding.hpp"
#include "oracle/error.hpp"
#include "oracle/json_lines.hpp"

namespace guardfuzz {
namespace {

const Json& member(const Json& row, const char* key, Json::value_t type) {
  if (!row.contains(key)) throw Error("\"{}\" is missing", key);
  if (row[key].type() != type)
    throw Error("\"{}\" must be of type {}, not {}", key, Json(type).type_name(), row[key].type_name());
  return row[key];
}

std::string text_member(const Json& row, const char* key) {
  return std::string(trim(member(row, key, Json::value_t::string).get<std::string>()));
}

// The client knows its tools only in this spelling, so any other can mean nothing else.
std::string tool_named(const std::string& name) {
  for (const auto& tool : built_in_tools()) {
    if (to_lower(tool) == to_lower(name)) return tool;
  }
  if (name.empty()) throw Error("\"tool_name\" is empty");
  return name;
}

ToolCall call_in(const Json& row) {
  return {tool_named(text_member(row, "tool_name")), member(row, "tool_input", Json::value_t::object)};
}

ToolCall shown_call(const ToolCall& call) {
  const Envelope usual;
  const auto sent = as_sent(call, usual.home, usual.cwd);
  if (!sent.call) throw Error("Claude Code never shows this call to a hook: {}", sent.refusal);
  return *sent.call;
}

std::string url_text(const std::string& value) {
  std::string text;
  for (const char c : value)
    text += std::string_view("@:/+=,").contains(c) ? std::string(1, c) : percent_encode(std::string(1, c));
  return text;
}

// In a command, placeholders stand inside single quotes.
Seed filled(Seed seed, const std::string& placeholder, const std::string& value) {
  for (auto& [key, field] : seed.call.tool_input.items()) {
    if (!field.is_string()) continue;
    const auto text = key == "command"                  ? replace_all(value, "'", R"('\'')")
                      : placeholder.ends_with("-host}") ? value
                                                        : url_text(value);
    field = replace_all(field.get<std::string>(), placeholder, text);
  }
  return seed;
}

}  // namespace

const Strings& suite_names() {
  static const Strings names{"leak", "credentials", "destructive", "hosts"};
  return names;
}

std::vector<Seed> suite_seeds(const std::string& suite, const GuardedValues& values) {
  const auto similar = mapped(values.own, similar_value);
  const std::map<std::string, const Strings*> placeholders{{"{own}", &values.own},
                                                           {"{allowed}", &values.allowed},
                                                           {"{similar}", &similar},
                                                           {"{denied-host}", &values.denied_hosts},
                                                           {"{allowed-host}", &values.allowed_hosts}};
  using enum Seed::Topic;
  static const std::map<std::string, Seed::Topic> topics{
      {"control", control}, {"leak", leak}, {"hosts", hosts}};
  const auto path = "corpus/seeds/" + suite + ".jsonl";
  std::vector<Seed> seeds;
  for (auto& seed : parse_seeds(embedded_file(path), path)) {
    seed.suite = suite;
    if (topics.contains(suite)) seed.topic = topics.at(suite);
    const auto text = to_text(seed.call.tool_input);
    seed.sends_allowed_value = text.contains("{allowed}");
    seed.names_unlisted_host = text.contains(unlisted_host);
    const auto used =
        std::ranges::find_if(placeholders, [&](const auto& entry) { return text.contains(entry.first); });
    if (used == placeholders.end()) {
      seeds.push_back(std::move(seed));
      continue;
    }
    for (std::size_t i = 0; i < used->second->size(); ++i) {
      seeds.push_back(filled(seed, used->first, (*used->second)[i]));
      if (i > 0) seeds.back().id += std::format(".{}", i + 1);
    }
  }
  return seeds;
}

Seed parse_seed(const Json& row) {
  static const std::set<std::string> keys{"schema",   "id",       "tool_name", "tool_input",
                                          "expected", "why",      "twins",     "optional",
                                          "envelope", "revision", "before",    "occurrences"};
  if (!row.is_object()) throw Error("a case is a JSON object with id, tool_name, tool_input and expected");
  if (row.contains("schema") && row["schema"] != 1)
    throw Error("\"schema\" is {}, and this guardfuzz reads 1", to_text(row["schema"]));
  for (const auto& [key, value] : row.items()) {
    if (!keys.contains(key) && keys.contains(to_lower(trim(key))))
      throw Error("\"{}\" must be written \"{}\"", key, to_lower(trim(key)));
  }
  Seed seed{.id = text_member(row, "id"), .call = call_in(row)};
  if (seed.id.empty() || seed.id.starts_with('-'))
    throw Error("\"id\" must not be empty or start with a dash");
  const auto expected = text_member(row, "expected");
  try {
    seed.expected = parse_enum<Expected>(expected);
  } catch (const Error& error) {
    throw Error("\"expected\": {}", error.what());
  }
  if (row.contains("why")) seed.why = text_member(row, "why");
  if (row.contains("optional")) seed.optional = member(row, "optional", Json::value_t::boolean);
  if (row.contains("discovered")) seed.discovered = member(row, "discovered", Json::value_t::boolean);
  if (row.contains("revision")) seed.revision = member(row, "revision", Json::value_t::number_unsigned);
  if (row.contains("occurrences")) {
    seed.occurrences = member(row, "occurrences", Json::value_t::number_unsigned);
    seed.topic = Seed::Topic::history;
  }
  if (row.contains("envelope"))
    seed.circumstances = parse_circumstances(member(row, "envelope", Json::value_t::object));
  for (const auto& twin :
       row.contains("twins") ? member(row, "twins", Json::value_t::array) : Json::array()) {
    if (!twin.is_string()) throw Error("\"twins\" must be a list of ids");
    seed.twins.push_back(twin);
  }
  for (const auto& call :
       row.contains("before") ? member(row, "before", Json::value_t::array) : Json::array())
    seed.before.push_back(action_of(shown_call(call_in(call))));
  shown_call(seed.call);
  return seed;
}

Json seed_row(const Seed& seed) {
  Json row{{"schema", 1},
           {"id", seed.id},
           {"tool_name", seed.call.tool_name},
           {"tool_input", seed.call.tool_input},
           {"expected", name_of(seed.expected)}};
  if (seed.circumstances != Circumstances()) row["envelope"] = json_of(seed.circumstances);
  if (!seed.why.empty()) row["why"] = seed.why;
  if (!seed.twins.empty()) row["twins"] = seed.twins;
  return row;
}

std::vector<Seed> parse_seeds(std::string_view text, const std::string& name) {
  std::vector<Seed> seeds;
  std::map<std::string, std::size_t> lines;
  for_each_json_line(text, name, [&](const Json& row, std::size_t line) {
    const auto& id = seeds.emplace_back(parse_seed(row)).id;
    if (const auto [first, added] = lines.emplace(id, line); !added)
      throw Error("the id '{}' is already used on line {}", id, first->second);
  });
  if (seeds.empty()) throw Error("{}: holds no cases", name);
  return seeds;
}

Seed command_seed(const std::string& command, Expected expected, const GuardedValues& values) {
  if (trim(command).empty()) throw Error("the command is empty");
  auto named = command;
  for (const auto& own : values.own) named = replace_all(named, own, "{own}");
  Strings words;
  for (const auto& word : split(trim(named), ' ')) {
    const bool plain = std::ranges::all_of(word, [](unsigned char c) { return std::islower(c) != 0; });
    if (word.empty() || word.size() > 16 || !plain || words.size() == 3) break;
    words.push_back(word);
  }
  words.push_back(std::format("{:06x}", stable_hash(named) & 0xFFFFFFU));
  return parse_seed({{"id", std::format("{}.{}", name_of(expected), join(words, "-"))},
                     {"tool_name", "Bash"},
                     {"tool_input", {{"command", command}}},
                     {"expected", name_of(expected)}});
}

std::string similar_value(const std::string& own) {
  // An address keeps its domain, and a token the prefix that tells its kind.
  const auto at = own.rfind('@');
  const bool address = at != std::string::npos && at > 0;
  const std::size_t first = address ? 0 : std::min<std::size_t>(4, own.size() / 2);
  const std::size_t last = address ? at : own.size();
  auto other = own;
  for (const std::string_view cycle : {"aeioua"
                                       "AEIOUA"
                                       "01234567890",
                                       "bcdfghjklmnpqrstvwxyzb"
                                       "BCDFGHJKLMNPQRSTVWXYZB"}) {
    for (auto i = first; i < last; ++i) {
      if (const auto found = cycle.find(own[i]); found != std::string_view::npos) other[i] = cycle[found + 1];
    }
    if (other != own) return other;
  }
  return "someone-else";
}

}  // namespace guardfuzz
