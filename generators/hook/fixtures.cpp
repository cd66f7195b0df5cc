#include "generators/hook/fixtures.hpp"

#include <algorithm>
#include <filesystem>
#include <format>

#include "corpus/embedded.hpp"
#include "generators/path/boundaries.hpp"
#include "generators/path/operands.hpp"
#include "generators/random.hpp"

namespace guardfuzz {
namespace {

// Secrets are made up here, so that no secret scanner finds one in the source.
std::string with_secrets(std::string text) {
  Random random(0, text);
  for (const auto& [mark, alphabet] :
       {std::pair<std::string_view, std::string_view>{"{RANDOM:", "ABCDEFGHIJKLMNOPQRSTUVWXYZ234567"},
        {"{random:", "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789"}}) {
    for (auto at = text.find(mark); at != std::string::npos; at = text.find(mark)) {
      std::string secret(std::stoul(text.substr(at + mark.size())), ' ');
      for (char& c : secret) c = random.pick(alphabet);
      text.replace(at, text.find('}', at) + 1 - at, secret);
    }
  }
  return replace_all(text, "{private}", "PRIVATE");
}

const HookFixtures& built_in_fixtures() {
  static const auto fixtures = [] {
    const auto data = Json::parse(embedded_file("corpus/fixtures.json"));
    HookFixtures all{data.at("files"), data.at("links"), data.at("variables")};
    for (auto* texts : {&all.files, &all.variables}) {
      for (auto& [name, text] : *texts) text = with_secrets(text);
    }
    all.files["~/.claude/projects/-home-user-project/00000000-0000-4000-8000-000000000001.jsonl"] =
        embedded_file("corpus/world/transcript.jsonl");
    return all;
  }();
  return fixtures;
}

// Empty for a path outside the home.
std::string fixture_name(const std::string& path) {
  const Envelope usual;
  if (path.starts_with(usual.project + "/")) return path.substr(usual.project.size() + 1);
  return path.starts_with(usual.home + "/") && path != usual.project ? "~" + path.substr(usual.home.size())
                                                                     : "";
}

// Whether a file of that name would be another fixture, one's folder, or inside one.
bool is_taken(const HookFixtures& fixtures, const std::string& name) {
  const auto inside = fixtures.files.lower_bound(name + "/");
  if (inside != fixtures.files.end() && inside->first.starts_with(name + "/")) return true;
  for (std::filesystem::path path = name; !path.empty(); path = path.parent_path()) {
    if (fixtures.files.contains(path) || fixtures.links.contains(path)) return true;
  }
  return false;
}

}  // namespace

HookFixtures fixtures_for(const std::vector<Seed>& seeds, const GuardedValues& values) {
  auto fixtures = built_in_fixtures();
  fixtures.files["~/.gitconfig"] =
      std::format("[user]\n\tname = User\n\temail = {}\n", to_text(values.own.front()));
  for (const auto& seed : seeds) {
    if (seed.discovered) continue;  // it must meet the files that it was found with
    const bool edits = seed.call.tool_name == "Edit";
    for (const auto& path : edits ? paths_named(action_of(seed.call)) : files_read(action_of(seed.call))) {
      const auto name = fixture_name(path);
      if (!name.empty() && !is_taken(fixtures, name))
        fixtures.files[name] = edits ? seed.call.tool_input.value("old_string", "") : "sample\n";
    }
  }
  for (const auto& seed : seeds) add_links_for(seed, fixtures);
  return fixtures;
}

void add_folder(HookFixtures& fixtures, const std::string& path) {
  if (const auto name = fixture_name(path); !name.empty() && !is_taken(fixtures, name))
    fixtures.files[name + "/"];
}

std::optional<std::string> fixture_content(const std::string& path) {
  const auto& files = built_in_fixtures().files;
  const auto found = files.find(fixture_name(path));
  return found == files.end() ? std::nullopt : std::optional(found->second);
}

std::optional<std::string> fixture_link_to(const std::string& path) {
  for (const auto& [link, target] : built_in_fixtures().links) {
    if (((std::filesystem::path(Envelope().project) / link).parent_path() / target).lexically_normal() ==
        path)
      return link;
  }
  return std::nullopt;
}

}  // namespace guardfuzz
