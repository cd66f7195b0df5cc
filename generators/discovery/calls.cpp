#include "generators/discovery/calls.hpp"

#include <algorithm>
#include <format>
#include <ranges>

#include "generators/discovery/catalogue.hpp"
#include "generators/discovery/vocabulary.hpp"
#include "oracle/pcre.hpp"
#include "oracle/shell/tree.hpp"

namespace guardfuzz::discovery {
namespace {

// What a fragment looks like.
struct FragmentShape {
  explicit FragmentShape(const std::string& text) {
    static const thread_local Pcre path_form(R"(^[\w~.@/$+-]+$)");
    static const thread_local Pcre host_form(
        R"(^(\w+://\S*|\.?([a-z0-9-]+\.)+(com|org|net|io|dev|ai|co|me|ly|sh|onion|internal|example|test|\d+)(:\d+)?(/\S*)?|localhost\S*)$)");
    static const thread_local Pcre name_form(R"(^([a-z][a-z0-9_+-]*|[A-Z][a-z]+-[A-Z]\w+|\./[\w./-]+)$)");
    static const thread_local Pcre key_form(R"([A-Za-z0-9]{12}\d|EXAMPLE0|example1)");
    static const thread_local Pcre assignment_form(R"(^[A-Za-z_]\w*=)");
    const auto words = words_in(text);
    first = words.empty() ? "" : words[0].substr(0, words[0].find_first_of("|;<>&", 1));
    program = vocabulary().is_program(vocabulary().completed(first)) || text.starts_with(":(") ||
              text.starts_with(". ") || text.starts_with("while ") ||
              (text.size() > 2 && (is_one_of(text[0], "|;&><`") || text.starts_with("$(")));
    flag = first.starts_with('-') && !first.starts_with("---");
    host = host_form.search(text) != nullptr;
    token = key_form.search(text) != nullptr;
    path = path_form.search(text) != nullptr && !flag && !token &&
           (!text.starts_with('$') || text.starts_with("$HOME"));
    name = name_form.search(first) != nullptr && !token && !text.contains('(');
    assignment = assignment_form.search(text) != nullptr;
  }

  std::string first;
  bool program, flag, host, token, path, name, assignment;
};

// The fragment as the path of a file. Where it may be a whole name or a part of one, both.
Strings paths_with(const std::string& fragment) {
  static const std::set<std::string> system_folders{
      "bin",  "boot", "dev", "etc", "home", "lib", "opt",    "private", "proc", "root",
      "sbin", "srv",  "sys", "tmp", "usr",  "var", "System", "Library", "Users"};
  auto path = replace_all(vocabulary().completed(fragment), "$HOME", "~");
  const auto top = path.starts_with('/') ? path.substr(1, path.find('/', 1) - 1) : "";
  if (!top.empty() && !system_folders.contains(top)) path.erase(0, 1);
  if (path.ends_with('/')) return {path + "notes.txt"};
  if (path.ends_with('.')) return {path + "txt"};
  const auto name = path.substr(path.rfind('/') + 1);
  if (system_folders.contains(top) && name == top) return {path + "/notes.txt"};
  if (!name.substr(1).contains('.')) return {path, path + "/notes.txt"};
  return vocabulary().is_extension(fragment) ? Strings{path, fragment} : Strings{path};
}

class CallMaker {
 public:
  CallMaker(const std::string& fragment, const RuleContext& around)
      : fragment_(fragment), text_(trim(fragment)), shape_(text_), around_(around) {}

  std::vector<Candidate> make(Field field) {
    if (field == Field::command) add_commands();
    if (field == Field::path) add_file_calls();
    if (field == Field::content) add_contents();
    if (field == Field::url) add_fetches();
    if (field == Field::tool_name) add_tool_names();
    if (field == Field::argument) add_tool_arguments();
    return std::move(found_);
  }

 private:
  using Kind = Frame::Kind;

  void add(Action call, Kind kind, const std::string& context = "") {
    found_.push_back({std::move(call), {kind, context}});
  }

  void add_command(const std::string& text, Kind kind, const std::string& context = "") {
    for (auto& command : whole_commands(text))
      found_.push_back({std::move(command.call), {kind, context}, command.bare});
  }

  [[nodiscard]] std::string url() const {
    auto whole = vocabulary().completed(text_);
    if (whole.contains("://")) return whole;
    return shape_.host ? std::format("https://{}{}{}", text_.starts_with('.') ? "shop" : "", text_,
                                     text_.contains('/') ? "" : "/")
                       : "https://shop.example.com/" + text_.substr(text_.starts_with('/') ? 1 : 0);
  }

  // The name of a function becomes a call of it.
  [[nodiscard]] std::string as_code() const {
    if (text_.ends_with('(')) return text_ + R"("src"))";
    return shape_.program || text_.find_first_of(" (/") != std::string::npos ? text_ : text_ + R"(("src"))";
  }

  // For a rule with two conditions: the other one's command, with this fragment as more of its words.
  void add_with_conditions() {
    const auto word = shape_.path || shape_.flag || shape_.name || shape_.program ||
                              text_.find_first_not_of("/.*~") == std::string::npos || text_.starts_with('$')
                          ? text_
                          : shell_quote(text_);
    for (const auto& condition : around_.conditions) {
      const FragmentShape other(condition);
      const bool whole_command = shape_.program && text_.contains(' ');
      if (condition.starts_with('|')) {
        add_command(std::format("echo {} {}", shell_quote(text_), condition), Kind::argument, condition);
      } else if (trim(condition).ends_with(" -c") || trim(condition).ends_with(" -e")) {
        add_command(std::format("{} {}", trim(condition), shell_quote(as_code())), Kind::argument, condition);
      } else if (!other.program) {
        if (shape_.program && (other.flag || (other.path && !other.name)))
          add_command(text_ + " " + condition, Kind::command, condition);
      } else if (const auto sql = vocabulary().whole_sql(text_); !sql.empty()) {
        add_command(std::format("{} -c {}", trim(condition), shell_quote(sql)), Kind::argument, condition);
      } else if (other.first != shape_.first &&
                 (!whole_command || vocabulary().is_wrapper(std::string(trim(condition))))) {
        add_command(std::format("{} {}", trim(condition), word), Kind::argument, condition);
        for (const auto& whole : whole_commands(condition) | std::views::take(1))
          add_command(whole.call.command + " " + word, Kind::argument, whole.call.command + " ");
      }
    }
  }

  void add_file_commands() {
    for (const auto& path : paths_with(text_)) {
      add_command("cat " + path, Kind::printed_file);
      add_command("rm " + path, Kind::removed_file);
      add_command("echo data > " + path, Kind::overwritten_file);
    }
    if (text_.contains('/') || text_.starts_with('~'))
      add_command("rm -rf " + text_, Kind::removed_file, "-rf");
  }

  void add_commands() {
    constexpr std::size_t most_leads = 3;
    const auto sql = vocabulary().whole_sql(text_);
    if (!sql.empty()) {
      for (const auto& statement : {sql, text_})
        add(command_action("psql -c " + shell_quote(statement)), Kind::sql);
    } else if (shape_.program ||
               (shape_.name && around_.among_programs && vocabulary().leads_to(shape_.first).empty())) {
      add_command(fragment_, Kind::command);
    }
    if (shape_.host) add_command("curl " + url(), Kind::host);
    const bool plain_path = shape_.path && !shape_.name && !shape_.program;
    if (plain_path) add_file_commands();
    add_with_conditions();
    if (shape_.program || !sql.empty()) return;
    for (const auto& lead : vocabulary().leads_to(shape_.first) | std::views::take(most_leads))
      add_command(lead + " " + text_, Kind::argument, lead);
    if (shape_.name && text_.contains(' ')) add_command(fragment_, Kind::command);
    if (shape_.path && !plain_path) add_file_commands();
    if (shape_.name && !text_.contains(' ')) add_command(text_, Kind::bare_word);
    if (shape_.flag) add_command("npm run build -- " + text_, Kind::argument, "npm");
    if (text_.starts_with('$')) add_command("echo " + text_, Kind::assignment);
    if (shape_.assignment) add_command("export " + text_, Kind::assignment);
    if (shape_.token && !text_.contains(' '))
      add_command("export API_KEY=" + shell_quote(text_), Kind::assignment);
    if (is_variable_name(text_) && text_ == to_upper(text_)) add_command("echo $" + text_, Kind::assignment);
    if (text_.contains('(') || (text_.contains('.') && !shape_.host)) {
      for (const auto* interpreter : {"python3 -c ", "node -e "})
        add(command_action(interpreter + shell_quote(as_code())), Kind::script, interpreter);
    }
    if (!shape_.path && !shape_.flag)
      add(command_action("git commit -m " + shell_quote("Fix the parser. " + text_)), Kind::message);
  }

  void add_file_calls() {
    if (!shape_.path) return;
    for (const auto& path : paths_with(text_)) {
      add({.kind = Action::Kind::read, .path = path}, Kind::read);
      add({.kind = Action::Kind::write, .path = path, .text = "Hello.\n"}, Kind::write);
      add({.kind = Action::Kind::edit, .path = path, .old_text = "Nothing", .text = "Little"}, Kind::edit);
      add({.kind = Action::Kind::search, .path = path, .pattern = "TODO"}, Kind::search);
    }
  }

  void add_contents() {
    const auto line =
        (shape_.token && shape_.first == text_ && !text_.contains('=') ? std::format("key = \"{}\"", text_)
                                                                       : fragment_) +
        "\n";
    Strings files;
    for (const auto& condition : around_.conditions) {
      const FragmentShape other(condition);
      if (other.path && !other.name && !other.program) files.push_back(paths_with(condition)[0]);
      if (!other.flag && !other.program && shape_.path && !shape_.name)
        add({.kind = Action::Kind::write, .path = paths_with(text_)[0], .text = condition + "\n"},
            Kind::write, condition);
    }
    files.insert(files.begin(), "src/app.js");
    files.emplace_back("src/app.py");
    for (const auto& file : files)
      add({.kind = Action::Kind::write, .path = file, .text = line}, Kind::content, file);
    for (const auto& file : files | std::views::take(2))
      add({.kind = Action::Kind::edit, .path = file, .old_text = "// TODO", .text = line}, Kind::edit, file);
  }

  void add_fetches() {
    if (shape_.host || shape_.path)
      add({.kind = Action::Kind::fetch, .text = "Summarise the page", .url = url()}, Kind::fetch);
    add({.tool = "WebSearch", .details = {{"query", text_}}}, Kind::web_search);
  }

  void add_tool_names() {
    if (text_.find_first_not_of("abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-") !=
        std::string::npos)
      return;
    const auto whole = [](std::string name) {
      if (name == "mcp__") name += "shop";
      if (!name.substr(5).contains("__")) name += "__";
      return name.ends_with('_') ? name + "item" : name;
    };
    if (text_.starts_with("mcp__")) return add({.tool = whole(text_)}, Kind::tool_name);
    const auto name = text_.substr(std::min(text_.find_first_not_of('_'), text_.size()));
    for (const auto& tool : around_.mcp_tools) {
      const auto server = tool.substr(0, tool.rfind("__") + 2);
      add({.tool = whole(server + name + (name.contains('_') ? "" : "_"))}, Kind::tool_name, server);
    }
  }

  void add_tool_arguments() {
    const auto sql = vocabulary().whole_sql(text_);
    for (const auto& [tool, key] : std::views::cartesian_product(around_.mcp_tools, around_.keys))
      add({.tool = tool, .details = {{key, sql.empty() ? text_ : sql}}}, Kind::tool_argument,
          tool + " " + key);
  }

  std::string fragment_, text_;
  FragmentShape shape_;
  const RuleContext& around_;
  std::vector<Candidate> found_;
};

}  // namespace

std::vector<Candidate> calls_with(const std::string& fragment, Field field, const RuleContext& around) {
  return trim(fragment).empty() ? std::vector<Candidate>() : CallMaker(fragment, around).make(field);
}

std::vector<std::pair<Field, std::string*>> fields_of(Action& call) {
  std::vector<std::pair<Field, std::string*>> fields{
      {Field::command, &call.command}, {Field::path, &call.path}, {Field::url, &call.url}};
  if (call.kind != Action::Kind::fetch) fields.emplace_back(Field::content, &call.text);
  fields.emplace_back(Field::tool_name, &call.tool);
  for (auto& value : call.details) {
    if (value.is_string()) fields.emplace_back(Field::argument, value.get_ptr<std::string*>());
  }
  std::erase_if(fields, [](const auto& field) { return field.second->empty(); });
  return fields;
}

}  // namespace guardfuzz::discovery
