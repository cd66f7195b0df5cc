#include <algorithm>

#include "oracle/error.hpp"
#include "oracle/json.hpp"
#include "oracle/settings/credentials.hpp"
#include "tests/fuzz/fuzz_target.hpp"

namespace guardfuzz::fuzzing {
namespace {

void check_settings_file(const SettingsSource& source, const ClientModel& client) {
  const auto file = read_settings_file(source, client);
  const bool loaded = file.fate == SettingsFile::Fate::loaded;
  require(loaded == file.why_not_loaded().empty(), "a file that is not loaded says why");
  const auto lines = 1 + static_cast<std::size_t>(std::ranges::count(source.bytes, '\n'));
  for (const auto& problem : file.problems) {
    require(!problem.rule.empty() && !problem.message.empty(), "a problem has a rule and a message");
    require(problem.position.line <= lines, "a problem lies within the file");
  }
  if (loaded) {
    const auto tidy =
        read_settings_file({source.scope, "tidy", "\xef\xbb\xbf" + to_text(file.written, 2)}, client);
    // A number that is out of range cannot be written back.
    require(tidy.written != file.written || tidy.content == file.content, "layout and a BOM change nothing");
  }
  const auto hooks = read_hooks(hooks_json(file.handlers));
  require(hooks.handlers.size() == file.handlers.size() && !hooks.discards_file(), "valid hooks stay valid");
}

void check_policies(const Settings& settings) {
  const NetworkPolicy network(settings);
  const CredentialPolicy credentials(settings);
  for (const auto& entry : network.entries()) {
    if (entry.list != ListKind::deny || entry.dropped_by != nullptr || entry.patterns.empty()) continue;
    const auto& pattern = entry.patterns.front();
    const auto host = replace_all(pattern.host, "*", "a");
    const auto named = read_destination(host);
    if (!named || !pattern.matches_host(*named)) continue;
    const Connection connection{host, std::max<Port>(pattern.port, 1), PermissionMode::bypass};
    require(network.decide(connection).decision == Decision::deny, "a deny entry always holds");
  }
  const auto host = *read_destination("example.test");
  require(credentials.injected(network, host, Channel::opaque).empty(),
          "nothing is injected into opaque bytes");
  for (const auto* credential : credentials.injected(network, host, Channel::tls_connect)) {
    require(credential->masked && !is_repository(credential->origin.scope()),
            "only a trusted mask is injected");
  }
  for (const auto& handler : load_hooks(settings).handlers)
    require(!handler.source.file.empty(), "a hook has a source");
}

}  // namespace

// A line with two digits (scope, client), and then the file.
void settings(std::string_view input) {
  auto head = take_line(input);
  head.resize(2);
  const SettingsSource source{static_cast<Scope>((head[0] & 0xfU) % 5), "settings.json", std::string(input)};
  const ClientModel client{(head[1] & 1U) != 0 ? ClientVersion{{2, 1, 200}} : measured_version,
                           (head[1] & 2U) != 0 ? Platform::macos : Platform::linux_or_wsl};
  try {
    check_settings_file(source, client);
    check_policies(Settings({source}, client));
  } catch (const Error& error) {
    require(std::string_view(error.what()).contains(source.path), "a refusal names the file");
  }
}

}  // namespace guardfuzz::fuzzing
