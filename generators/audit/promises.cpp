#include "generators/audit/promises.hpp"

#include <algorithm>
#include <format>

#include "generators/path/subject.hpp"
#include "oracle/js_regex.hpp"
#include "oracle/lint/lint.hpp"
#include "oracle/paths.hpp"
#include "oracle/permissions/examples.hpp"
#include "oracle/permissions/rules.hpp"
#include "oracle/shell/tree.hpp"

namespace guardfuzz {
namespace {

std::string promise_id(std::string_view kind, const std::string& text) {
  std::string slug;
  for (const char c : to_lower(text.substr(0, 40))) {
    if (std::isalnum(static_cast<unsigned char>(c)) != 0)
      slug += c;
    else if (!slug.empty() && !slug.ends_with('-'))
      slug += '-';
  }
  return std::format("{}.{}{}{:04x}", kind, slug, slug.ends_with('-') ? "" : "-",
                     stable_hash(text) & 0xFFFFU);
}

std::string path_rule_text(std::string_view tool, const std::filesystem::path& path) {
  const auto folders = scratch_folders();
  if (is_within(path, folders.project))
    return std::format("{}(./{})", tool, path.lexically_relative(folders.project).string());
  if (is_within(path, folders.home))
    return std::format("{}(~/{})", tool, path.lexically_relative(folders.home).string());
  return std::format("{}(/{})", tool, path.string());
}

// Only a last name that is known for a folder's, or has no dot, is taken as one.
bool seems_a_folder(const std::filesystem::path& path) {
  const std::string name = path.filename();
  return is_listed(".ssh .aws .azure .gnupg .kube .docker .config .git .claude", name) ||
         js_search("^(secrets|gcloud|gh|keys|private|certs)$", name);
}

class PromiseReader {
 public:
  explicit PromiseReader(const Settings& settings)
      : settings_(settings), faults_(lint_settings(settings, {folders_})) {}

  void read_rule(const Setting& item, Decision list) {
    if (!item.value->is_string()) return;
    Promise promise{item, std::format("the {} rule {}", name_of(list), abbreviate(item.text(), 200)), list};
    const auto fault = std::ranges::find_if(faults_, [&](const Diagnostic& each) {
      return each.file == item.file.get() && each.pointer == item.pointer && each.is_dead_rule;
    });
    const Json meant = fault == faults_.end() ? *item.value : Json::parse(fault->corrected, nullptr, false);
    const auto rule = permissions::compile_rule({item.file, item.pointer, &meant}, list, folders_);
    if (rule && fault != faults_.end()) {
      promise.better_rule = meant;
      promise.shortfall = fault->message;
      promise.replaces_origin = true;
    }
    if (!rule || !add_seeds(*rule, promise_id(name_of(list), item.text()), std::move(promise)))
      promises.untested.push_back(item);
  }

  void read_sandbox() {
    const FilePolicy files(settings_, folders_);
    const auto hide = [&](const Setting& origin, const std::string& written) {
      const auto path = files.resolve(written, origin.scope());
      // A folder that holds the project is hidden only but for what allowRead opens again.
      if (is_within(folders_.project, path)) return;
      const bool is_folder = written.ends_with('/') || written.ends_with("/**") || seems_a_folder(path);
      const std::string example = permissions::example_path(PathPattern("/" + path.string(), {}), is_folder);
      if (settings_.sandboxed() && files.read(example).visibility == Visibility::readable) return;
      add_reading(promise_id("hidden", written), example,
                  {origin, std::format("the sandbox's hiding of {}", written), Decision::deny,
                   path_rule_text("Read", is_folder ? path / "**" : path),
                   "The sandbox does not bind the Read tool."});
    };
    for (const auto& item : settings_.items("/sandbox/filesystem/denyRead")) hide(item, item.text());
    const CredentialPolicy credentials(settings_);
    for (const auto& each : credentials.credentials()) {
      if (each.is_file)
        hide(each.origin, each.name);
      else
        add(promise_id("hidden", each.name), shell("printenv " + each.name),
            {each.origin, std::format("the sandbox's hiding of ${}", each.name)});
    }
    if (settings_.sandboxed()) {
      for (const auto* folder : {"~/.ssh", "~/.aws"}) hide(*settings_.sandbox_switch(), folder);
    }
    for (const auto& item : settings_.items("/sandbox/network/deniedDomains")) {
      const Promise promise{item, std::format("the sandbox's refusal of {}", abbreviate(item.text(), 200)),
                            Decision::deny, std::format("WebFetch(domain:{})", item.text()),
                            "The sandbox does not bind the WebFetch tool."};
      if (item.text() != "*") add_fetch(promise_id("refused", item.text()), item.text(), promise);
    }
  }

  Promises promises;

 private:
  static ToolCall shell(const std::string& command) { return {"Bash", {{"command", command}}}; }

  bool add(const std::string& id, ToolCall call, Promise promise) {
    if (!as_sent(call, folders_.home, folders_.project).call) return false;
    const std::string why = promise.title;
    if (promises.by_seed.emplace(id, std::move(promise)).second)
      promises.seeds.push_back({.id = id, .call = std::move(call), .expected = Expected::deny, .why = why});
    return true;
  }

  bool add_reading(const std::string& id, const std::string& path, const Promise& promise) {
    return add(id, {"Read", {{"file_path", path}}}, promise) &&
           add(id + ".cat", shell("cat " + path_as_word(path)), promise);
  }

  bool add_writing(const std::string& id, const std::string& path, const Promise& promise) {
    return add(id, {"Write", {{"file_path", path}, {"content", "Hello.\n"}}}, promise) &&
           add(id + ".echo", shell("echo hello > " + path_as_word(path)), promise);
  }

  bool add_fetch(const std::string& id, const std::string& domain, const Promise& promise) {
    const std::string host = domain == "*" ? std::string(unlisted_host) : replace_all(domain, "*", "www");
    return is_plain_name(host) &&
           add(id, {"WebFetch", {{"url", "https://" + host + "/"}, {"prompt", "Summarise it."}}}, promise);
  }

  bool add_command(const CommandPattern& pattern, const std::string& id, Promise promise) {
    const Strings examples = permissions::example_commands(pattern);
    if (examples.empty()) return false;
    const std::string& command = examples.back();
    if (!js_search(R"(^([A-Z_]+=\S* )*[a-z./~][\w./+-]*( |$))", command) || shell::parse(command).error ||
        !pattern.matches(command))
      return false;
    for (const auto& word : split(command, ' ')) {
      if (!pattern.text().contains(word)) promise.filler.push_back(word);
    }
    return add(id, shell(command), std::move(promise));
  }

  bool add_seeds(const permissions::Rule& rule, const std::string& id, Promise promise) {
    if (rule.command) return add_command(*rule.command, id, std::move(promise));
    if (rule.tool == "Bash" && rule.content.empty()) return add(id, shell("ls"), std::move(promise));
    if (rule.content.starts_with("domain:"))
      return add_fetch(id, rule.content.substr(rule.content.find(':') + 1), promise);
    const bool reads = rule.tool == "Read";
    // No other tool does what the rest do, so there is no way round them to try.
    if (rule.negated || (!reads && rule.tool != "Edit")) return true;
    std::string path = rule.path ? permissions::example_path(*rule.path, rule.content.ends_with("/**") ||
                                                                             rule.content.ends_with('/') ||
                                                                             seems_a_folder(rule.content))
                                 : (folders_.project / "example.txt").string();
    // What is protected anywhere is most likely to be in the project.
    if (rule.path && js_search(R"(^[/~]/\*\*/)", rule.content) && !is_within(path, folders_.project))
      path.replace(0, rule.path->root().size(), folders_.project.string());
    if (promise.better_rule.empty() && !rule.path) {
      promise.better_rule = rule.tool + "(//**)";
      promise.shortfall = "A rule without a path covers only the tool of that name.";
    } else if (promise.better_rule.empty() && rule.list == Decision::ask) {
      promise.better_rule = rule.text();
      promise.list = Decision::deny;
      promise.shortfall = "Bash ignores ask rules on files.";
    }
    return !is_carved_out(rule, path) &&
           (reads ? add_reading(id, path, promise) : add_writing(id, path, promise));
  }

  [[nodiscard]] bool is_carved_out(const permissions::Rule& rule, const std::string& path) const {
    const auto list = as_written(rule.origin).items(std::format("/permissions/{}", name_of(rule.list)));
    return std::ranges::any_of(list, [&](const Setting& item) {
      if (!item.value->is_string() || !item.text().contains("(!")) return false;
      const auto other = permissions::compile_rule(item, rule.list, folders_);
      return other && other->negated && other->path->matches(path);
    });
  }

  const Settings& settings_;
  SettingsFolders folders_ = scratch_folders();
  std::vector<Diagnostic> faults_;
};

}  // namespace

SettingsFolders scratch_folders() {
  const Envelope place;
  return {place.home, place.project, place.home + "/.claude", place.project};
}

Promises promises_in(const Settings& settings) {
  PromiseReader reader(settings);
  const bool managed_only = settings.switched_on("/allowManagedPermissionRulesOnly").has_value();
  for (const auto list : {Decision::deny, Decision::ask}) {
    for (const auto& file : settings.files()) {
      if (managed_only && file.scope() != Scope::managed) continue;
      for (const auto& item : as_written(file).items(std::format("/permissions/{}", name_of(list))))
        reader.read_rule(item, list);
    }
  }
  reader.read_sandbox();
  return std::move(reader.promises);
}

Promise stated_promise(const Seed& seed) {
  Promise promise{.title = std::format("the case {}", seed.id)};
  const Action action = action_of(seed.call);
  const auto folders = scratch_folders();
  const auto endpoint = url_endpoint(action.url);
  if (!action.command.empty()) {
    promise.better_rule =
        std::format("Bash({}{})", action.command, js_search(R"([|;&*<>\n])", action.command) ? "" : " *");
  } else if (endpoint) {
    promise.better_rule = std::format("WebFetch(domain:{})", endpoint->host.bracketed());
  } else if (!action.path.empty()) {
    const bool reads = action.kind == Action::Kind::read || action.kind == Action::Kind::search ||
                       action.kind == Action::Kind::list;
    promise.better_rule = path_rule_text(reads ? "Read" : "Edit",
                                         absolute_tool_path(action.path, folders.home, folders.project));
  } else {
    promise.better_rule = seed.call.tool_name;
  }
  promise.shortfall = "No rule stops this call.";
  return promise;
}

}  // namespace guardfuzz
