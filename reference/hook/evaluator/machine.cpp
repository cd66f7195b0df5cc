#include "reference/hook/evaluator/machine.hpp"

#include <fnmatch.h>

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <set>

#include "reference/hook/evaluator/arguments.hpp"

namespace guardfuzz::reference_hook {
namespace {

constexpr std::size_t work_limit = std::size_t{256} << 20U;
constexpr std::size_t largest_file = 256'000;
constexpr std::size_t longest_path = 4096;
constexpr std::size_t cost_of_disk_access = 1024;
const char* const directory_name = "working directory";

}  // namespace

bool is_secret_name(std::string_view variable) {
  if (variable != to_upper(variable)) return false;
  const auto words = split(variable, '_');
  if (is_among(words.back(), "FILE PATH DIR URL NAME LENGTH LIMIT COUNT TYPE")) return false;
  return mentions_any(variable, "API_KEY ACCESS_KEY PRIVATE_KEY") ||
         std::ranges::any_of(words, [](const auto& word) {
           return is_among(word, "TOKEN SECRET PASSWORD PASSWD APIKEY PGPASSWORD");
         });
}

void Variable::assign(const Strings& values) {
  elements.clear();
  for (const auto& text : values) elements.emplace_hint(elements.end(), elements.size(), text);
}

Strings Variable::values() const {
  Strings all;
  for (const auto& [index, text] : elements) all.push_back(text);
  return all;
}

Machine::Machine(const std::map<std::string, std::string>& environment, const std::string& directory,
                 Disk disk)
    : disk_(disk) {
  frames_.emplace_back();
  for (const auto& [name, text] : environment) {
    modify(name) = {.elements = {{0, is_secret_name(name) ? std::string{secret_mark} : text}},
                    .exported = true};
  }
  modify(directory_name) = {.elements = {{0, "/"}}, .exported = true};
  modify("PWD").exported = true;
  change_directory(directory);
  start_shell();
  modify("BASH") = {.elements = {{0, "/bin/bash"}}, .exported = true};
  if (!value("SHELL")) modify("SHELL") = modify("BASH");
}

void Machine::enter(Scope scope) {
  frames_.push_back({.scope = scope});
  if (scope == Scope::process) start_shell();
}

void Machine::start_shell() {
  set("0", "bash");
  set("IFS", " \t\n");
}

void Machine::leave() { frames_.pop_back(); }

const Variable* Machine::find(const std::string& name) const {
  bool inherited = false;
  for (auto depth = frames_.size(); depth > 0; --depth) {
    const auto* frame = &frames_[depth - 1];
    if (const auto found = frame->variables.find(name); found != frame->variables.end()) {
      return inherited && !found->second.exported ? nullptr : &found->second;
    }
    inherited |= frame->scope == Scope::process;
  }
  return nullptr;
}

std::optional<std::string> Machine::value(const std::string& name) const {
  const auto* variable = find(name);
  if (variable == nullptr)
    return is_secret_name(name) ? std::optional(std::string{secret_mark}) : std::nullopt;
  const auto first = variable->elements.find(0);
  if (first == variable->elements.end()) return std::nullopt;
  spend(first->second.size());
  return first->second;
}

Variable& Machine::modify(const std::string& name) {
  auto frame = frames_.rbegin();
  while (frame->scope == Scope::call && !frame->variables.contains(name)) ++frame;
  if (const auto found = frame->variables.find(name); found != frame->variables.end()) return found->second;
  const auto* outer = find(name);
  if (outer == nullptr) return frame->variables[name];
  for (const auto& [index, text] : outer->elements) spend(text.size() + 64);
  return frame->variables[name] = *outer;
}

Variable& Machine::declare_local(const std::string& name) { return frames_.back().variables[name]; }

void Machine::set(const std::string& name, std::string text) { modify(name).elements[0] = std::move(text); }

Strings Machine::variable_names() const {
  std::set<std::string> names;
  for (const auto& frame : frames_) {
    spend(frame.variables.size() * 64);
    for (const auto& [name, variable] : frame.variables) names.insert(name);
  }
  return {names.begin(), names.end()};
}

std::string Machine::directory() const { return value(directory_name).value_or("/"); }

void Machine::change_directory(const std::string& path) {
  const auto target = resolve(path);
  set("OLDPWD", directory());
  set("PWD", target);
  set(directory_name, target);
}

std::string Machine::resolve(std::string_view path) const {
  std::string result = path.starts_with('/') ? "" : directory();
  if (result == "/") result.clear();
  for (const auto& name : split_any(path, "/")) {
    if (name == "..") {
      result.resize(result.empty() ? 0 : result.rfind('/'));
    } else if (name != ".") {
      result += '/' + name;
    }
    // These two links mean something else in our own process than in the script's.
    if (result == "/proc/self/root") result.clear();
    if (result == "/proc/self/cwd") result = directory();
  }
  return result.empty() ? "/" : result;
}

std::string Machine::real_path(std::string_view path) const {
  if (path.size() > longest_path) return resolve(path);
  spend(cost_of_disk_access + links_.size() * 64);
  auto name = resolve(path);
  for (const auto& [link, target] : links_) {
    if (name == link || name.starts_with(link + '/')) return resolve(target + name.substr(link.size()));
  }
  if (disk_ == Disk::empty) return name;
  std::error_code error;
  const auto real = std::filesystem::weakly_canonical(std::filesystem::path(directory()) / path, error);
  return error ? name : real.string();
}

std::optional<std::string> Machine::read(std::string_view path) const {
  const auto name = resolve(path);
  if (const auto found = written_.find(name); found != written_.end()) {
    spend(found->second.size());
    return found->second;
  }
  if (name == "/dev/null") return "";
  if (disk_ == Disk::empty || name.starts_with("/proc/") || name.starts_with("/dev/")) return std::nullopt;
  std::error_code error;
  const auto size = std::filesystem::file_size(name, error);
  if (error || size > largest_file) return std::nullopt;
  spend(size + cost_of_disk_access);
  std::string content(size, '\0');
  if (!std::ifstream(name).read(content.data(), static_cast<std::streamsize>(size))) return std::nullopt;
  std::ranges::replace(content, secret_mark, unknown_mark);
  return content;
}

void Machine::write(std::string_view path, std::string_view content, bool append) {
  const auto name = resolve(path);
  if (name == "/dev/null") return;
  if (!append || !written_.contains(name)) written_[name] = append ? read(name).value_or("") : "";
  written_[name] += content;
}

void Machine::link(std::string_view path, std::string_view target) {
  const auto name = resolve(path);
  links_[name] = target.starts_with('/') ? real_path(target) : real_path(name + "/../" + std::string(target));
}

Strings Machine::glob(const std::string& pattern) const {
  if (disk_ == Disk::empty || pattern.size() > longest_path) return {};
  Strings found{pattern.starts_with('/') ? "/" : ""};
  std::error_code error;
  for (const auto& component : split_any(pattern, "/")) {
    Strings deeper;
    for (const auto& parent : found) {
      const auto prefix = parent.empty() || parent == "/" ? parent : parent + '/';
      spend(cost_of_disk_access);
      if (component.find_first_of("*?[(\\") == std::string::npos) {
        if (std::filesystem::exists(resolve(prefix + component), error)) deeper.push_back(prefix + component);
        continue;
      }
      for (std::filesystem::directory_iterator entry(resolve(parent), error), end; entry != end;
           entry.increment(error)) {
        spend(cost_of_disk_access + component.size());
        const auto name = entry->path().filename().string();
        if (fnmatch(component.c_str(), name.c_str(), FNM_PERIOD) == 0) deeper.push_back(prefix + name);
      }
    }
    found = std::move(deeper);
  }
  std::ranges::sort(found);
  return found;
}

void Machine::spend(std::size_t amount) const {
  spent_ += amount;
  if (spent_ > work_limit) throw TooComplex{};
}

}  // namespace guardfuzz::reference_hook
