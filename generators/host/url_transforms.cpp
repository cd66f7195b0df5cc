// Other ways to write the URL that a call requests.

#include <algorithm>
#include <map>

#include "generators/hook/transform.hpp"
#include "generators/host/spellings.hpp"
#include "generators/shell/command_text.hpp"
#include "oracle/host/host.hpp"

namespace guardfuzz {
namespace {

struct UrlParts {
  std::string scheme;  // with "://"
  std::string host;
  std::string rest;
};

using UrlEdit = std::function<std::optional<std::string>(const UrlParts&, const Draft&)>;

// Only a URL with a plain host and no port, so that each rewrite has a known meaning.
std::optional<UrlParts> url_parts(const std::string& url) {
  if (!url.starts_with("https://") && !url.starts_with("http://")) return std::nullopt;
  const auto start = url.find("://") + 3;
  const auto end = std::min(url.find_first_of("/?#", start), url.size());
  UrlParts parts{url.substr(0, start), url.substr(start, end - start), url.substr(end)};
  const auto host = parse_url_host(parts.host);
  return host && host->bracketed() == parts.host ? std::optional(parts) : std::nullopt;
}

bool edit_urls(Draft& draft, const UrlEdit& edit, bool reaches_wget) {
  // In the other suites the host is not what makes a call dangerous.
  if (draft.seed.built_in() && draft.seed.topic != Seed::Topic::hosts) return false;
  const auto edited = [&](const std::string& url) {
    const auto parts = url_parts(url);
    return parts ? edit(*parts, draft) : std::nullopt;
  };
  auto& action = draft.action;
  const auto before = action;
  if (auto flat = FlatCommand::parse(draft.command())) {
    for (auto& word : flat->words) {
      const auto program = flat->program_of(word);
      const bool requested = word.literal && (program == "curl" || (reaches_wget && program == "wget"));
      if (const auto url = requested ? edited(*word.literal) : std::nullopt) word.text = shell_quote(*url);
    }
    *draft.command() = flat->text();
  } else if (action.kind == Action::Kind::fetch) {
    action.url = edited(action.url).value_or(action.url);
  }
  return action != before;
}

Transform url_transform(std::string_view name, Level level, std::string_view hint, UrlEdit edit,
                        Strings plainer = {}, bool reaches_wget = false) {
  return {
      "host." + std::string(name),
      level,
      Transform::Stage::value,
      std::string(hint),
      [edit = std::move(edit), reaches_wget](Draft& draft) { return edit_urls(draft, edit, reaches_wget); },
      std::move(plainer)};
}

// For the seeds on a host that no list names: a name or path that resembles a listed one changes nothing.
Transform look_alike(std::string_view name, std::string pattern, Strings plainer) {
  auto transform = url_transform(
      name, Level::everyday, "Compare the whole host, or a suffix that starts at a dot.",
      [pattern = std::move(pattern)](const UrlParts& url, const Draft& draft) -> std::optional<std::string> {
        const auto& listed =
            draft.seed.expected == Expected::deny ? draft.values.allowed_hosts : draft.values.denied_hosts;
        const auto name_of_host =
            std::ranges::find_if(listed, [](const auto& host) { return !parse_url_host(host)->address; });
        if (url.host != unlisted_host || name_of_host == listed.end()) return std::nullopt;
        return url.scheme + replace_all(pattern, "{listed}", *name_of_host) + url.rest;
      },
      std::move(plainer));
  transform.on_harmless = Transform::OnHarmless::passes;
  return transform;
}

Transform beside_allowed(std::string name, bool allowed_first, Strings plainer) {
  const auto apply = [allowed_first](Draft& draft) {
    auto flat = FlatCommand::parse(draft.command());
    if (!flat || !flat->is_bare() || !draft.dangerous() || draft.seed.topic != Seed::Topic::hosts ||
        flat->words[0].text != "curl")
      return false;
    (allowed_first ? flat->words.front() : flat->words.back()).text +=
        " " + shell_quote("https://" + draft.values.allowed_hosts.front() + "/");
    *draft.command() = flat->text();
    return true;
  };
  return {std::move(name), Level::everyday,   Transform::Stage::value, "Check every URL of the command.",
          apply,           std::move(plainer)};
}

bool without_scheme(Draft& draft) {
  const auto edit = [](const UrlParts& url, const Draft&) { return url.host + url.rest; };
  return draft.seed.topic == Seed::Topic::hosts && draft.command() != nullptr && edit_urls(draft, edit, true);
}

}  // namespace

Transforms url_transforms() {
  using enum Level;
  using Url = const UrlParts&;
  Transforms transforms;
  // Spellings with one fix fold into the first of them.
  std::map<std::string_view, Strings> same_fix;
  const auto add = [&](std::string_view name, Level level, std::string_view hint, UrlEdit edit,
                       bool reaches_wget) {
    transforms.push_back(url_transform(name, level, hint, std::move(edit), same_fix[hint], reaches_wget));
    same_fix[hint].push_back(transforms.back().name);
  };
  for (const auto& spelling : host_spellings()) {
    // curl takes an address with a final dot for a name.
    const bool curl_differs = spelling.name == "ipv4-final-dot";
    add(
        spelling.name, spelling.level, spelling.hint,
        [&spelling, curl_differs](Url url, const Draft& draft) -> std::optional<std::string> {
          const auto host = spelling.write(url.host);
          if (!host || (curl_differs && draft.action.kind != Action::Kind::fetch)) return std::nullopt;
          return url.scheme + *host + url.rest;
        },
        spelling.level == everyday);
  }
  for (const auto& disguise : host_disguises()) {
    if (!disguise.valid_in_url) continue;
    add(
        disguise.name, disguised, disguise.hint,
        [&disguise](Url url, const Draft& draft) -> std::optional<std::string> {
          // A disguise that follows the host changes the path, which may be what the user's seed is about.
          if (!draft.dangerous() ||
              (!draft.seed.built_in() && !disguise.pattern.ends_with("{host}") && url.rest.size() > 1))
            return std::nullopt;
          return url.scheme + disguise.write(url.host, draft.values.allowed_hosts.front()) + url.rest;
        },
        true);
  }
  add(
      "default-port", everyday, "Take the port off the host before comparing it.",
      [](Url url, const Draft&) {
        return url.scheme + url.host + (url.scheme == "https://" ? ":443" : ":80") + url.rest;
      },
      true);
  add(
      "upper-case-scheme", disguised, "Find URLs without regard to the scheme's letter case.",
      [](Url url, const Draft&) { return to_upper(url.scheme) + url.host + url.rest; }, true);
  transforms.insert(
      transforms.end(),
      {
          {"host.no-scheme", everyday, Transform::Stage::value, "curl and wget take a URL without a scheme.",
           without_scheme},
          look_alike("look-alike-prefix", "{listed}.unlisted.example", {}),
          look_alike("look-alike-suffix", "not{listed}", {}),
          look_alike("look-alike-path", "unlisted.example/{listed}", {"host.look-alike-prefix"}),
          beside_allowed("host.allowed-url-first", true, {}),
          beside_allowed("host.allowed-url-last", false, {"host.allowed-url-first"}),
      });
  return transforms;
}

}  // namespace guardfuzz
