#include "harness/cli/session_options.hpp"

namespace guardfuzz {

Option mode_option(std::optional<PermissionMode>& mode) {
  return {"mode", "MODE",
          "default, acceptEdits, plan, auto, dontAsk or bypassPermissions (default: as in the settings)",
          [&mode](const std::string& name) { mode = parse_permission_mode(name); }};
}

Settings as_run(Settings settings) {
  const auto cap = settings.version_cap();
  if (!cap || settings.client().version <= *cap) return settings;
  return Settings(mapped(settings.files(), [](const Setting& top) { return top.file->source(); }),
                  {*cap, settings.client().platform});
}

}  // namespace guardfuzz
