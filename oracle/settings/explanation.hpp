#pragma once

#include <optional>
#include <string>
#include <vector>

#include "oracle/settings/file_access.hpp"

// Why the client decides as it does, as the JSON that docs/audit.md describes.
namespace guardfuzz {

struct ConnectionQuestion {
  std::string host;  // as a request would write it
  Port port = 0;
  std::optional<PermissionMode> mode;  // otherwise the settings' default
  bool can_prompt = true;
  Strings command_hosts;
  std::vector<Address> resolves_to;
  std::vector<Address> own_addresses;
  bool upstream_proxy = false;
  bool web_fetch = false;  // the WebFetch tool asks, not a sandboxed command
};

Json explain_connection(const Settings& settings, const ConnectionQuestion& question);
// `target` is where the path's links lead.
Json explain_path(const Settings& settings, const SettingsFolders& folders, const std::filesystem::path& path,
                  const std::filesystem::path& target);
Json explain_variable(const Settings& settings, const std::string& name);

// What every answer starts from: the subject, whether the sandbox runs, and notes on files that do not load.
// If the sandbox does not run, `decision` and `reason` are already final.
Json start_explanation(const Settings& settings, const std::string& subject);
// A setting's scope, file, line, column and key.
Json describe_place(const Setting& setting);

}  // namespace guardfuzz
