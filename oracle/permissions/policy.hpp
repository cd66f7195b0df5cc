#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "oracle/hook/payload.hpp"
#include "oracle/permissions/rules.hpp"

namespace guardfuzz::permissions {

// Why a call is decided as it is.
enum class Ground {
  rule,
  hook,
  mode,
  sandbox,          // autoAllowBashIfSandboxed
  contained,        // the sandbox keeps the command from what it names
  read_only,        // the client knows the command to change nothing
  working_folder,   // a read inside one
  needs_no_leave,   // the tool never asks
  unmatched,        // nothing allows it
  not_understood,   // the client cannot tell what the command does
  outside_folders,  // it names a path outside the working folders
  protected_path,
  dangerous_removal,
  link,        // an edit of a symbolic link
  classifier,  // a model decides, which no rule predicts
  refused_input,
  no_startup,
};

struct Permission {
  Decision decision = Decision::ask;
  Ground ground = Ground::unmatched;
  std::vector<const Rule*> rules;  // the one that stops the call, or each that allows a part of it
  std::string part;                // the command or path that decided, if the call has several
  bool sandboxed = false;          // a command that would run in the sandbox
};

// Where and how the client runs.
struct Session {
  SettingsFolders folders;
  std::optional<PermissionMode> mode;  // otherwise the settings' default
  // Until the user trusts a folder, its project file allows nothing.
  bool trusted = true;
  // Where an absolute path leads once links are followed. Without it there are no links.
  std::function<std::string(const std::string&)> real_path;
};

enum class Access { read, write };

// What the client decides about a tool call. Safe to use from many threads. Results point into it.
class Policy {
 public:
  Policy(Settings settings, Session session);
  Policy(Policy&&) = default;
  Policy& operator=(Policy&&) = default;

  // `hooks` is what the PreToolUse hooks answer together, if anything.
  [[nodiscard]] Permission decide(const ToolCall& call, std::optional<Decision> hooks = {}) const;

  [[nodiscard]] const Settings& settings() const { return settings_; }
  [[nodiscard]] const Session& session() const { return session_; }
  [[nodiscard]] PermissionMode mode() const { return mode_; }
  [[nodiscard]] bool accepts_edits() const {
    return mode_ == PermissionMode::accept_edits || mode_ == PermissionMode::automatic;
  }
  [[nodiscard]] const std::vector<Rule>& rules() const { return rules_; }

  // The first rule of the list for the whole tool, or null.
  [[nodiscard]] const Rule* tool_rule(Decision list, const std::string& tool) const;
  // The Read or Edit rule of the list that covers an absolute path, or null. To stop a call it need match
  // only the path or where it leads; to allow one, rules must match both.
  [[nodiscard]] const Rule* path_rule(Decision list, Access access, const std::string& path) const;
  [[nodiscard]] bool is_in_working_folder(const std::string& path) const;
  // Whether writing it could change what runs later, so that no allow rule covers it.
  [[nodiscard]] bool is_protected(const std::string& path) const;
  // The entry of sandbox.excludedCommands that matches a simple command, or null.
  [[nodiscard]] const Setting* exclusion(std::string_view command) const;
  [[nodiscard]] const std::vector<std::pair<CommandPattern, Setting>>& exclusions() const {
    return exclusions_;
  }
  [[nodiscard]] bool has_classifier() const { return classifies_; }
  [[nodiscard]] bool sandboxed() const { return sandboxed_; }
  [[nodiscard]] bool allows_sandboxed() const { return allows_sandboxed_; }
  [[nodiscard]] bool allows_unsandboxed_retry() const { return allows_retry_; }

 private:
  [[nodiscard]] Permission decide_tool(const ToolCall& call) const;
  [[nodiscard]] Permission decide_reading(const std::string& tool, const std::string& path) const;
  [[nodiscard]] Permission decide_writing(const std::string& tool, const std::string& path) const;
  [[nodiscard]] Permission decide_other(const ToolCall& call) const;
  [[nodiscard]] const Rule* call_rule(Decision list, const ToolCall& call) const;
  [[nodiscard]] const Rule* rule_for_name(Decision list, Access access, const std::string& path) const;
  [[nodiscard]] std::string real(const std::string& path) const;

  Settings settings_;
  Session session_;
  PermissionMode mode_;
  std::vector<Rule> rules_;
  Strings working_folders_;
  std::vector<std::pair<CommandPattern, Setting>> exclusions_;
  bool sandboxed_ = false, allows_sandboxed_ = false, allows_retry_ = true, classifies_ = false;
};

// The part of Policy::decide() for a shell command, without rules for the whole tool that deny or ask.
Permission decide_command(const Policy& policy, const std::string& command, bool leaves_sandbox);

}  // namespace guardfuzz::permissions
