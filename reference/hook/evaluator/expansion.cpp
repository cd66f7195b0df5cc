#include <algorithm>

#include "reference/hook/evaluator/arithmetic.hpp"
#include "reference/hook/evaluator/braces.hpp"
#include "reference/hook/evaluator/interpreter.hpp"

namespace guardfuzz::reference_hook {

using shell::Part;
using shell::Word;

Strings Interpreter::expand(const std::vector<Word>& words) {
  Strings all;
  for (const auto& word : words) std::ranges::move(expand(word), std::back_inserter(all));
  return all;
}

Strings Interpreter::expand(const Word& word) {
  machine_.spend(64 + word.text.size());
  if (auto literal = shell::literal_value(word)) return {std::move(*literal)};
  Strings words;
  for (const auto& pieces : expand_braces(word, machine_)) {
    Fields fields(machine_.value("IFS").value_or(" \t\n"));
    for (const auto& piece : pieces) {
      if (piece.part != nullptr) {
        expand_part(fields, *piece.part);
      } else {
        fields.add(
            &piece == pieces.data() ? expand_tilde(fields, piece.text, pieces.size() == 1) : piece.text,
            false);
      }
    }
    for (const auto& field : fields.all()) {
      machine_.spend(64);
      const auto matches = field.has_wildcard ? machine_.glob(field.pattern) : Strings();
      words.append_range(matches);
      // "folder/*" stays after its matches, so that a policy can tell that the whole folder is meant.
      if (matches.empty() || is_among(base_name(field.pattern), "* .*")) words.push_back(field.text);
    }
  }
  return words;
}

std::string Interpreter::expand_unsplit(const Word& word) {
  Fields fields;
  expand_into(fields, word);
  return fields.only().text;
}

std::string Interpreter::expand_pattern(const Word& word) {
  Fields fields;
  expand_into(fields, word);
  return fields.only().pattern;
}

void Interpreter::expand_into(Fields& fields, const Word& word) {
  for (const auto& part : word.parts) {
    if (&part == word.parts.data() && part.kind == Part::Kind::text && !part.quoted) {
      machine_.spend(part.text.size());
      fields.add_result(expand_tilde(fields, part.text, word.parts.size() == 1), false);
    } else {
      expand_part(fields, part);
    }
  }
}

// Adds the folder that a leading tilde names, and returns the rest of the text.
std::string_view Interpreter::expand_tilde(Fields& fields, std::string_view text, bool is_whole_word) {
  if (const auto equals = text.find("=~");
      equals != std::string_view::npos && !text.starts_with('-') && text.find_first_of("=/") == equals) {
    fields.add(text.substr(0, equals + 1), false);
    text.remove_prefix(equals + 1);
  }
  if (!text.starts_with('~') || (!is_whole_word && !text.contains("/"))) return text;
  const std::string user(text.substr(1, text.find('/') - 1));
  const bool own = user.empty() || user == machine_.value("USER");
  const auto other_home = user == "root" ? "/root" : "/home/" + user;
  const auto* variable = own ? "HOME" : user == "+" ? "PWD" : user == "-" ? "OLDPWD" : "";
  fields.add(machine_.value(variable).value_or(other_home), true);
  return text.substr(user.size() + 1);
}

void Interpreter::expand_part(Fields& fields, const Part& part) {
  const auto output_of_script = [&] {
    return capture([&] { return within(Machine::Scope::subshell, [&] { return run(part.script); }); });
  };
  machine_.spend(16 + part.text.size());
  switch (part.kind) {
    case Part::Kind::text:
      fields.add_result(part.text, part.quoted);
      break;
    case Part::Kind::parameter:
      deeper([&] {
        expand_parameter(fields, part);
        return Status::success;
      });
      break;
    case Part::Kind::command: {
      auto text = output_of_script();
      text.erase(text.find_last_not_of('\n') + 1);
      std::erase(text, '\0');
      fields.add_result(text, part.quoted);
      break;
    }
    case Part::Kind::process_input:
      fields.add(new_pipe(output_of_script()), true);
      break;
    case Part::Kind::process_output: {
      run_untaken([&] { return run(part.script); });
      const auto path = new_pipe("");
      pipe_readers_[path] = &scripts_.emplace_back(part.script);
      fields.add(path, true);
      break;
    }
    case Part::Kind::arithmetic:
      fields.add(std::to_string(calculate(expand_unsplit(part.operands.front()), machine_)), true);
      break;
    case Part::Kind::array:
      fields.add("(" + shell_join(expand(part.operands)) + ")", true);
      break;
  }
}

long long Interpreter::index_of(const std::string& name, const Word& subscript) {
  const auto key = expand_unsplit(subscript);
  const auto* variable = machine_.find(name);
  if (variable != nullptr && variable->associative) return static_cast<long long>(stable_hash(key) >> 2U);
  const auto last =
      variable == nullptr || variable->elements.empty() ? 0 : variable->elements.rbegin()->first;
  const auto index = calculate(key, machine_);
  return index < 0 ? std::max(0LL, last + index + 1) : std::min(index, 1LL << 62U);
}

void Interpreter::assign(const shell::Assignment& assignment) {
  const auto& name = assignment.name;
  const auto& parts = assignment.value.parts;
  if (parts.empty() || parts.front().kind != Part::Kind::array) {
    const auto index = assignment.subscript ? index_of(name, *assignment.subscript) : 0;
    const auto text = expand_unsplit(assignment.value);
    auto& element = machine_.modify(name).elements[index];
    if (!assignment.appends) element.clear();
    element += text;
    return;
  }
  auto elements = assignment.appends ? std::move(machine_.modify(name).elements) : Variable().elements;
  for (const auto& word : parts.front().operands) {
    if (word.text.starts_with('[')) {
      auto named = word;
      named.parts.front().text.insert(0, name);
      if (const auto keyed = shell::as_assignment(named); keyed && keyed->subscript) {
        elements[index_of(name, *keyed->subscript)] = expand_unsplit(keyed->value);
        continue;
      }
    }
    for (auto& text : expand(word)) {
      elements.emplace(elements.empty() ? 0 : elements.rbegin()->first + 1, std::move(text));
    }
  }
  machine_.modify(name).elements = std::move(elements);
}

}  // namespace guardfuzz::reference_hook
