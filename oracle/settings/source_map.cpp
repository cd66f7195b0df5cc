#include "oracle/settings/source_map.hpp"

#include <algorithm>
#include <charconv>

#include "oracle/client_json.hpp"
#include "oracle/error.hpp"
#include "oracle/text.hpp"

namespace guardfuzz {
namespace {

void advance_over(Position& position, std::string_view text) {
  for (const char c : text) {
    if (c == '\n') {
      position = {position.line + 1, 1};
    } else if ((static_cast<unsigned char>(c) & 0xC0U) != 0x80U) {
      ++position.column;
    }
  }
}

std::size_t json_token_length(std::string_view text) {
  if (text.front() != '"')
    return std::clamp<std::size_t>(text.find_first_of("{}[],: \t\r\n"), 1, text.size());
  std::size_t end = 1;
  while (end < text.size() && text[end] != '"') end += text[end] == '\\' ? 2 : 1;
  return std::min(end + 1, text.size());
}

Strings pointer_steps(std::string_view pointer) {
  auto steps = split(pointer, '/');
  steps.erase(steps.begin());
  for (auto& step : steps) step = replace_all(replace_all(step, "~1", "/"), "~0", "~");
  return steps;
}

}  // namespace

Position position_at(std::string_view text, std::size_t offset) {
  Position position;
  advance_over(position, text.substr(0, offset));
  return position;
}

std::string dotted(std::string_view pointer) {
  std::string text;
  for (const auto& step : pointer_steps(pointer)) {
    const bool index = !step.empty() && step.find_first_not_of("0123456789") == std::string::npos;
    text += index ? "[" + step + "]" : (text.empty() ? "" : ".") + abbreviate(step, 80);
  }
  return text;
}

SourceMap::SourceMap(std::string_view text) {
  struct Open {
    std::size_t node;
    bool is_object;
  };
  std::vector<Open> open;
  Position position;
  bool after_key = false;
  while (!text.empty()) {
    const auto token = text.substr(0, json_token_length(text));
    const char first = token.front();
    if (first == '}' || first == ']') {
      if (!open.empty()) open.pop_back();
    } else if (!std::string_view(",: \t\r\n").contains(token)) {
      const bool is_key = !after_key && !open.empty() && open.back().is_object;
      if (!after_key) nodes_.push_back({position});
      const auto node = nodes_.size() - 1;
      if (is_key) {
        const auto parsed = parse_client_json(token);
        if (!parsed || !parsed->is_string()) return;  // the text was cut here
        const auto& key = parsed->get_ref<const std::string&>();
        auto& member = nodes_[open.back().node].members[key];
        if (member != 0) duplicates_.push_back({key, nodes_[member].position, position});
        member = node;
      } else if (!after_key && !open.empty()) {
        nodes_[open.back().node].items.push_back(node);
      }
      after_key = is_key;
      if (first == '{' || first == '[') open.push_back({node, first == '{'});
      if (open.size() > deepest_nesting) {
        throw Error("line {} nests more than {} levels deep", position.line, deepest_nesting);
      }
    }
    advance_over(position, token);
    text.remove_prefix(token.size());
  }
}

Position SourceMap::find(std::string_view pointer) const {
  if (nodes_.empty()) return {};
  const Node* node = &nodes_.front();
  for (const auto& step : pointer_steps(pointer)) {
    std::size_t index = node->items.size();
    std::from_chars(step.data(), step.data() + step.size(), index);
    if (const auto member = node->members.find(step); member != node->members.end()) {
      node = &nodes_[member->second];
    } else if (index < node->items.size()) {
      node = &nodes_[node->items[index]];
    } else {
      break;
    }
  }
  return node->position;
}

}  // namespace guardfuzz
