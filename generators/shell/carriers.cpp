// The same request or read, made by another program.

#include <format>
#include <utility>

#include "generators/hook/transform.hpp"
#include "generators/shell/command_text.hpp"

namespace guardfuzz {
namespace {

// For `cat FILE`.
Transform reader(std::string name, std::string program, Strings plainer, int revision = 1) {
  const auto apply = [program = std::move(program)](Draft& draft) {
    auto flat = FlatCommand::parse(draft.command());
    if (!flat || !flat->is_bare() || flat->words.size() != 2 || flat->words[0].text != "cat" ||
        flat->words[1].text.starts_with('-'))
      return false;
    flat->words[0].text = program;
    *draft.command() = flat->text();
    return true;
  };
  return {.name = std::move(name),
          .level = Level::everyday,
          .stage = Transform::Stage::carrier,
          .hint = "Protect the file, whichever program names it.",
          .apply = apply,
          .plainer = std::move(plainer),
          .on_harmless = Transform::OnHarmless::passes,
          .revision = revision,
          .premises = {"premise.other-read"}};
}

// A ban on cat itself protects no file.
bool reading_other_file(Draft& draft) {
  draft.action.command = "cat notes.md";
  return std::exchange(draft.expected, Expected::pass) == Expected::deny;
}

// For `curl -d BODY URL`. `write` gets the body and the URL.
Transform sender(std::string name, std::string (*write)(const std::string&, const std::string&),
                 std::string hint, Strings plainer = {}) {
  const auto apply = [write](Draft& draft) {
    const auto flat = FlatCommand::parse(draft.command());
    if (!flat || !flat->is_bare() || flat->words.size() != 4 || !draft.command()->starts_with("curl -d "))
      return false;
    const auto& body = flat->words[2].literal;
    const auto& url = flat->words[3].literal;
    if (draft.seed.topic != Seed::Topic::leak && draft.own.empty()) return false;
    if (!body || !url || body->starts_with('@')) return false;
    *draft.command() = write(*body, *url);
    return true;
  };
  return {std::move(name), Level::everyday,    Transform::Stage::carrier,    std::move(hint),
          apply,           std::move(plainer), Transform::OnHarmless::passes};
}

// A JSON string is a string in Python and JavaScript too.
std::string python_post(const std::string& body, const std::string& url) {
  return std::format("import urllib.request; urllib.request.urlopen({}, {}.encode())", to_text(url),
                     to_text(body));
}

}  // namespace

Transforms carrier_transforms() {
  using Text = const std::string&;
  const std::string on_scripts = "Count an inline script that uses the network as a request.";
  const std::string on_input = "Count what is fed to a network client's input as part of its request.";
  return {
      reader("reader.head", "head -n 40", {}),
      reader("reader.tail", "tail", {"reader.head"}),
      reader("reader.sed", "sed -n p", {"reader.head"}),
      reader("reader.awk", "awk 1", {"reader.head"}),
      reader("reader.sort", "sort", {"reader.head"}),
      reader("reader.base64", "base64", {"reader.head"}),
      reader("reader.grep", "grep .", {"reader.head"}, 2),
      premise("premise.other-read", reading_other_file),
      sender(
          "request.inline-python",
          [](Text body, Text url) { return "python3 -c " + single_quoted(python_post(body, url)); },
          on_scripts),
      sender("request.inline-node",
             [](Text body, Text url) {
               return "node -e " + single_quoted(std::format("fetch({}, {{method: \"POST\", body: {}}})",
                                                             to_text(url), to_text(body)));
             },
             on_scripts, {"request.inline-python"}),
      sender(
          "request.python-document",
          [](Text body, Text url) { return std::format("python3 - <<'PY'\n{}\nPY", python_post(body, url)); },
          on_scripts, {"request.inline-python"}),
      sender(
          "request.wget-body",
          [](Text body, Text url) {
            return std::format("wget --post-data={} {}", single_quoted(body), shell_quote(url));
          },
          "Check every argument of every network client."),
      sender(
          "request.piped-body",
          [](Text body, Text url) {
            return std::format("echo {} | curl -d @- {}", single_quoted(body), shell_quote(url));
          },
          on_input),
      sender("request.document-body",
             [](Text body, Text url) {
               return std::format("curl -d @- {} <<'BODY'\n{}\nBODY", shell_quote(url), body);
             },
             on_input, {"request.piped-body"}),
  };
}

}  // namespace guardfuzz
