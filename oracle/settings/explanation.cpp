#include "oracle/settings/explanation.hpp"

#include <format>

#include "oracle/json.hpp"

namespace guardfuzz {
namespace {

void conclude_access(Json& answer, Visibility visibility, const std::string& reason,
                     const std::optional<Setting>& entry) {
  if (answer["sandboxed"] == false) {
    answer["access"] = name_of(answer["decision"] == "allow" ? Visibility::readable : Visibility::hidden);
    answer["notes"].push_back(std::format("In the sandbox it would be {}: {}.", name_of(visibility), reason));
    return;
  }
  answer["decision"] = name_of(visibility == Visibility::readable ? Decision::allow : Decision::deny);
  answer["access"] = name_of(visibility);
  answer["reason"] = reason;
  if (entry) answer["entry"] = describe_place(*entry);
}

template <typename Names>
void note_ignored_masks(Json& answer, const Settings& settings, const std::string& list,
                        Names names_subject) {
  for (const auto& top : settings.all("")) {
    if (!is_repository(top.scope())) continue;
    for (const auto& item : as_written(top).items("/sandbox/credentials/" + list)) {
      if (string_member(*item.value, "mode") != "mask" || !names_subject(item)) continue;
      answer["notes"].push_back(
          std::format("{}: a mask has no effect in {} settings.", item.where(), name_of(top.scope())));
    }
  }
}

}  // namespace

Json describe_place(const Setting& setting) {
  const auto position = setting.file->positions.find(setting.pointer);
  return {{"scope", name_of(setting.scope())},
          {"file", setting.file->path},
          {"line", position.line},
          {"column", position.column},
          {"key", dotted(setting.pointer)}};
}

Json start_explanation(const Settings& settings, const std::string& subject) {
  const bool starts = settings.startup_blocker() == nullptr;
  Json answer{
      {"schema", 1},
      {"subject", subject},
      {"decision", starts ? "allow" : "deny"},
      {"reason", starts ? "the sandbox is off, so nothing is filtered" : "Claude Code does not start"},
      {"sandboxed", starts && settings.sandboxed()},
      {"entry", nullptr},
      {"notes", Json::array()}};
  if (const auto off = settings.sandbox_switch(); off && starts && !settings.sandboxed())
    answer["entry"] = describe_place(*off);
  if (settings.version_cap() == settings.client().version)
    answer["notes"].push_back(
        std::format("This is for Claude Code {}, the newest that requiredMaximumVersion lets start.",
                    settings.client().version.text()));
  if (settings.files().empty()) answer["notes"].push_back("No settings file was found.");
  for (const auto& top : settings.files()) {
    if (auto why = top.file->why_not_loaded(); !why.empty()) answer["notes"].push_back(std::move(why));
  }
  return answer;
}

Json explain_path(const Settings& settings, const SettingsFolders& folders, const std::filesystem::path& path,
                  const std::filesystem::path& target) {
  const FilePolicy policy(settings, folders);
  auto answer = start_explanation(settings, path.string());
  // A link is followed only if the command can see it.
  const auto& judged = policy.read(path).visibility == Visibility::readable ? target : path;
  if (judged != path) answer["notes"].push_back(std::format("It leads to {}.", target.string()));
  const auto reading = policy.read(judged);
  conclude_access(answer, reading.visibility, reading.reason, reading.entry);
  if (answer["sandboxed"] == true) {
    const auto writing = policy.write(judged);
    answer["write"] = {{"allowed", writing.writable},
                       {"reason", writing.reason},
                       {"entry", writing.entry ? describe_place(*writing.entry) : Json()}};
  }
  note_ignored_masks(answer, settings, "files", [&](const Setting& item) {
    return policy.resolve(string_member(*item.value, "path"), item.scope()) == path;
  });
  return answer;
}

Json explain_variable(const Settings& settings, const std::string& name) {
  const CredentialPolicy policy(settings);
  auto answer = start_explanation(settings, "$" + name);
  if (const auto* const entry = policy.variable(name); entry == nullptr) {
    conclude_access(answer, Visibility::readable, "no entry hides it", std::nullopt);
  } else if (entry->masked) {
    conclude_access(answer, Visibility::masked, "a credential entry masks it", entry->origin);
  } else {
    conclude_access(answer, Visibility::hidden, "a credential entry unsets it", entry->origin);
  }
  note_ignored_masks(answer, settings, "envVars",
                     [&](const Setting& item) { return string_member(*item.value, "name") == name; });
  return answer;
}

}  // namespace guardfuzz
