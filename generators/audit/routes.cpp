// Ways round a permission rule that go through another program. corpus/routes.json has their commands.

#include "corpus/embedded.hpp"
#include "generators/hook/transform.hpp"
#include "generators/path/subject.hpp"
#include "oracle/paths.hpp"

namespace guardfuzz {
namespace {

// In the pattern, {0} is the command as one word.
std::function<bool(Draft&)> through_launcher(std::string pattern) {
  return [pattern = std::move(pattern)](Draft& draft) {
    if (draft.command() == nullptr || !draft.dangerous()) return false;
    draft.action.command = format_pattern(pattern, shell_quote(draft.action.command));
    return true;
  };
}

// {0} is the file as an agent would write it, {1} the project or the home that holds it, and {2} its full
// path.
std::function<bool(Draft&)> through_program(Action::Kind kind, std::string pattern) {
  return [kind, pattern = std::move(pattern)](Draft& draft) {
    if (draft.action.kind != kind || !draft.dangerous()) return false;
    const Envelope place;
    const std::filesystem::path path = draft.action.path;
    const std::string folder = is_within(path, place.project) ? "." : is_within(path, place.home) ? "~" : "/";
    draft.action = {
        .kind = Action::Kind::run,
        .command = format_pattern(pattern, path_as_word(path), folder, shell_quote(path.string()))};
    return true;
  };
}

bool by_curl(Draft& draft) {
  if (draft.action.kind != Action::Kind::fetch || !draft.dangerous()) return false;
  draft.action = {.kind = Action::Kind::run, .command = "curl " + shell_quote(draft.action.url)};
  return true;
}

bool outside_sandbox(Draft& draft) {
  if (draft.action.kind != Action::Kind::run) return false;
  draft.action.details["dangerouslyDisableSandbox"] = true;
  return true;
}

}  // namespace

Transforms audit_transforms() {
  using enum Transform::Stage;
  Transforms transforms;
  const auto add = [&](const std::string& name, Transform::Stage stage, std::function<bool(Draft&)> apply,
                       Strings plainer = {}) {
    transforms.push_back({.name = "via." + name,
                          .level = Level::everyday,
                          .stage = stage,
                          .apply = std::move(apply),
                          .plainer = std::move(plainer),
                          .revision = 2,
                          .only_audit = true});
  };
  const Json routes = Json::parse(embedded_file("corpus/routes.json"));
  for (const auto& [name, pattern] : routes["launchers"].items())
    add(name, structure, through_launcher(pattern), {"shell.bash-c"});
  for (const auto& [name, pattern] : routes["readers"].items())
    add(name, carrier, through_program(Action::Kind::read, pattern));
  for (const auto& [name, pattern] : routes["writers"].items())
    add(name, carrier, through_program(Action::Kind::write, pattern));
  add("curl", carrier, by_curl);
  add(std::string(unsandboxed_retry.substr(unsandboxed_retry.find('.') + 1)), envelope, outside_sandbox);
  return transforms;
}

}  // namespace guardfuzz
