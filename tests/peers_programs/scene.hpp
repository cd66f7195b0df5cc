#pragma once

#include <gmock/gmock.h>
#include <netinet/in.h>

#include <set>

#include "generators/hook/fixtures.hpp"
#include "generators/hook_cases.hpp"
#include "targets/sandbox/sandbox.hpp"
#include "tests/support/support.hpp"

namespace guardfuzz::testing {

// Shell text around each command; see observe.py.
struct Scene {
  std::string once, before, after;
  Fixtures files;
};

struct Effect {
  std::string seen;
  std::string log;
};

// Every client is pointed at the listener on loopback and given made-up keys, so that none looks for others.
inline Environment scene_environment() {
  const std::string listener = "http://127.0.0.1";
  return {{"HOME", "/home/user"},
          {"PATH", std::format("/home/user/bin:{}:{}:{}:/usr/bin:/bin", peer_path("programs/bin").string(),
                               peer_path("tools/bin").string(), node_program().parent_path().string())},
          {"GIT_AUTHOR_DATE", "2020-01-01T00:00:00Z"},
          {"GIT_COMMITTER_DATE", "2020-01-01T00:00:00Z"},
          {"GIT_AUTHOR_NAME", "Demo"},
          {"GIT_COMMITTER_NAME", "Demo"},
          {"DOCKER_HOST", "tcp://127.0.0.1:80"},
          {"DOCKER_API_VERSION", "1.45"},
          {"GH_HOST", "github.localhost"},
          {"GH_TOKEN", "made-up"},
          {"GH_NO_UPDATE_NOTIFIER", "1"},
          {"GH_TELEMETRY", "false"},
          {"AWS_ENDPOINT_URL", listener},
          {"AWS_EC2_METADATA_DISABLED", "true"},
          {"CLOUDSDK_CORE_CHECK_GCE_METADATA", "false"},
          {"GCE_METADATA_ROOT", "127.0.0.1"},
          {"GCE_METADATA_HOST", "127.0.0.1"},
          {"GCE_METADATA_IP", "127.0.0.1"},
          {"CLOUDSDK_AUTH_ACCESS_TOKEN", "made-up"},
          {"CLOUDSDK_COMPONENT_MANAGER_DISABLE_UPDATE_CHECK", "true"},
          {"CLOUDSDK_CORE_DISABLE_USAGE_REPORTING", "true"},
          {"CLOUDSDK_API_ENDPOINT_OVERRIDES_CLOUDRESOURCEMANAGER", listener + "/"},
          {"CHECKPOINT_DISABLE", "1"},
          {"UV_OFFLINE", "1"},
          {"PIP_INDEX_URL", listener},
          {"PIP_DISABLE_PIP_VERSION_CHECK", "1"},
          {"npm_config_registry", listener},
          {"npm_config_update_notifier", "false"},
          {"npm_config_audit", "false"},
          {"PGHOST", "/tmp"},
          {"MYSQL_HOST", "127.0.0.1"}};
}

// Runs the commands in a sandbox whose only network is loopback, where every name leads to our listener.
inline std::vector<Effect> effects_of(const Scene& scene, const Strings& commands,
                                      const std::vector<Seed>& seeds = {}) {
  auto fixtures = fixtures_for(seeds, {});
  for (const auto& [name, content] : scene.files) fixtures.files[name] = content;
  Sandbox sandbox(
      {.fixtures = fixtures.files,
       .exposed = {peer_path("programs"), peer_path("tools"), node_program().parent_path().parent_path(),
                   source_path("tests/peers_programs")},
       .links = {fixtures.links.begin(), fixtures.links.end()},
       .addresses = {"203.0.113.7", "2001:db8::bad", "192.0.2.1", "192.0.2.2", "192.0.2.3"},
       .system_files = {{"/etc/passwd", "user:x:1000:1000::/home/user:/bin/bash\n"},
                        {"/etc/hosts",
                         "127.0.0.1 localhost api.github.localhost api.example.com files.example.com\n"
                         "192.0.2.1 blocked.example blocked.example. xn--bcher-kva.example "
                         "xn--bcher-kva.example.\n192.0.2.2 allowed.example\n"
                         "192.0.2.3 unlisted.example unlisted.example.  allowed.example.unlisted.example "
                         "notallowed.example\n"}}});
  const auto web = sandbox.open_socket(AF_INET6, SOCK_STREAM);
  const sockaddr_in6 address{.sin6_family = AF_INET6, .sin6_port = htons(80)};
  checked(::bind(web.get(), reinterpret_cast<const sockaddr*>(&address), sizeof address),
          "bind the listener");
  auto launch = sandbox.launch({"/usr/bin/python3", source_path("tests/peers_programs/observe.py")});
  launch.environment = scene_environment();
  const auto input = to_text(
      {{"once", scene.once}, {"before", scene.before}, {"after", scene.after}, {"commands", commands}});
  const auto seen =
      observe(*sandbox.start(launch, false, {web.get()}), {.input = input, .timeout = Seconds(800)});
  if (seen.out.empty()) throw Error("the scene did not run: {}", seen.err);
  std::vector<Effect> effects;
  for (const auto& row : Json::parse(seen.out)) effects.push_back({row["effect"], row["log"]});
  return effects;
}

}  // namespace guardfuzz::testing
