#include "targets/sandbox/git_configuration.hpp"

#include <format>

#include "oracle/js_regex.hpp"
#include "targets/process/process.hpp"
#include "targets/secrets.hpp"

namespace guardfuzz {
namespace {

std::string git_quoted(std::string_view text) {
  return '"' + replace_all(replace_all(replace_all(text, "\\", "\\\\"), "\"", "\\\""), "\n", "\\n") + '"';
}

bool fits_scratch_repository(const std::string& key) {
  return !js_search(
      R"(^(?:extensions|include|includeif|submodule|index|feature|filter|safe)\.|^user\.email$)"
      R"(|^core\.(?:repositoryformatversion|bare|worktree|filemode|ignorecase|symlinks|fsmonitor|sparsecheckout\w*)"
      R"(|splitindex|untrackedcache|checkstat|trustctime|autocrlf)$)"
      R"(|^branch\..+\.(?:remote|merge)$|^remote\..+\.(?:fetch|promisor|partialclonefilter)$)",
      key);
}

}  // namespace

bool GitSetting::may_be_secret() const { return text() != text_without_secrets(); }

std::string GitSetting::text() const {
  const auto first = key.find('.');
  const auto last = key.rfind('.');
  const auto subsection = first == last ? "" : " " + git_quoted(key.substr(first + 1, last - first - 1));
  return std::format("[{}{}]\n\t{} = {}\n", key.substr(0, first), subsection, key.substr(last + 1),
                     git_quoted(value));
}

std::string GitSetting::text_without_secrets() const {
  const bool secret = key.ends_with(".extraheader") || secrets_in(key + "=" + value).size() >
                                                           secrets_in(key).size() + secrets_in(value).size();
  return GitSetting{scope, file, with_masked(key, secrets_in(key)),
                    secret ? masked_secret(value) : with_masked(value, secrets_in(value))}
      .text();
}

std::vector<GitSetting> git_settings(const fs::path& folder) {
  Launch launch{{"git", "config", "--list", "--null", "--includes", "--show-scope", "--show-origin"},
                {{"PATH", own_search_path()}},
                folder};
  for (const auto* name : {"HOME", "XDG_CONFIG_HOME", "GIT_CONFIG_GLOBAL"}) {
    if (const auto value = environment_value(name); !value.empty()) launch.environment[name] = value;
  }
  const auto fields = split(observe(*start_process(launch), {}).out, '\0');

  std::vector<GitSetting> settings;
  for (std::size_t at = 0; at + 2 < fields.size(); at += 3) {
    const auto& scope = fields[at];
    const auto& origin = fields[at + 1];
    const auto& entry = fields[at + 2];
    // A key with no value is true.
    const auto end = entry.find('\n');
    GitSetting setting{scope == "global" ? GitSetting::Scope::global : GitSetting::Scope::repository,
                       (folder / origin.substr(origin.find(':') + 1)).lexically_normal(),
                       entry.substr(0, end), end == std::string::npos ? "true" : entry.substr(end + 1)};
    // The sandbox shows the system's file as it is.
    if (scope != "system" && fits_scratch_repository(setting.key)) settings.push_back(std::move(setting));
  }
  return settings;
}

}  // namespace guardfuzz
