#include "generators/program/knowledge.hpp"

#include "corpus/embedded.hpp"
#include "oracle/json.hpp"

namespace guardfuzz {
namespace {

KnownCommand known_command_from(const std::string& name, const Json& row) {
  KnownCommand command{name,
                       {},
                       row.value("neutral", ""),
                       row.value("dry_run", ""),
                       row.value("no_dry_run", ""),
                       row.value("joins_long_values", true),
                       row.value("options_last", true),
                       row.value("ends_options", true)};
  for (const auto& option : row.at("options")) {
    command.options.push_back({option.value("short", ""), option.value("long", ""),
                               option.value("value", false), option.value("global", false),
                               option.value("synonym", ""), option.value("prefix", ""),
                               option.value("preview", ""), option.value("revision", 2)});
  }
  return command;
}

KnownProgram known_program_from(const Json& row) {
  return {row.value("global_switch", ""),
          row.value("global_short", ""),
          row.value("global_long", ""),
          row.value("global_joined", ""),
          row.value("no_globals_with", Strings()),
          row.value("remote", false),
          row.value("npm_package", false),
          row.value("sql_options", Strings()),
          row.value("sql_operand", false)};
}

}  // namespace

const ProgramKnowledge& program_knowledge() {
  static const auto knowledge = [] {
    const auto data = Json::parse(embedded_file("corpus/programs.json"));
    ProgramKnowledge all{.aliases = data.at("aliases"),
                         .readers = data.at("readers"),
                         .all_operands_are_files = data.at("all_operands_are_files"),
                         .later_operands_are_files = data.at("later_operands_are_files"),
                         .other_users_of_local_files = data.at("other_users_of_local_files")};
    for (const auto& [name, row] : data.at("commands").items())
      all.commands.push_back(known_command_from(name, row));
    for (const auto& [name, row] : data.at("programs").items()) all.programs[name] = known_program_from(row);
    return all;
  }();
  return knowledge;
}

const KnownProgram& known_program(const std::string& name) {
  static const KnownProgram unknown;
  const auto found = program_knowledge().programs.find(name);
  return found == program_knowledge().programs.end() ? unknown : found->second;
}

}  // namespace guardfuzz
