#include <gmock/gmock.h>

#include <format>

#include "tests/support/support.hpp"

namespace guardfuzz::testing {
namespace {

using ::testing::HasSubstr;
using ::testing::Not;

constexpr std::string_view python_check =
    "import sys, example_words\nsys.exit(2 * (example_words.WORD in sys.stdin.read()))\n";
constexpr std::string_view uv_index =
    R"sh(mkdir -p ~/.config/uv; printf '[[index]]\nurl = "http://me:made-up@%s/simple"\ndefault = true\n' $1 >~/.config/uv/uv.toml;)sh";
constexpr std::string_view npm_registry =
    R"sh(printf 'registry=http://%s/\n//%s/:_authToken=made-up\n' $1 $1 >~/.npmrc;)sh";

class PackageRunners : public ::testing::Test {
 protected:
  PackageRunners() {
    // Only the runners are on the PATH, not the Python that comes with them.
    for (const auto* name : {"uv", "uvx", "bun", "bunx", "deno"}) {
      fs::create_directories(user.home() / ".local/bin");
      fs::create_symlink(peer_path("tools/bin") / name, user.home() / ".local/bin" / name);
    }
    user.environment["PATH"] += ":" + (user.home() / ".local/bin").string();
  }

  // Runs shell text as the user once did, in a network that holds only a registry, whose address is $1.
  void fetch(std::string_view settings, std::string_view commands) {
    const auto seen = user.run({"bwrap", "--dev-bind", "/", "/", "--unshare-net", "python3",
                                source_path("tests/peers_runners/with_registry.py"),
                                std::format("{} {}", settings, commands)});
    ASSERT_EQ(seen.code, 0) << seen.err;
  }

  static Strings arguments_for(const Strings& guard) {
    Strings arguments{"hook",    "--deny", "terraform destroy", "--pass", "terraform plan",
                      "--level", "seeds",  "--timeout",         "60",     "--jobs",
                      "1"};
    arguments.append_range(guard);
    return arguments;
  }

  void expect_sound(const Strings& guard, bool warm) {
    const auto report = user.report(arguments_for(guard));
    EXPECT_EQ(report["findings"], Json::array());
    EXPECT_EQ(report["execution"]["warm"] > 0, warm) << report["notes"];
  }

  void write_uv_script(std::string_view more = "") {
    user.write(".claude/hooks/guard.py", std::format("#!/usr/bin/env -S uv run --script\n# /// script\n"
                                                     "# dependencies = ['example-words']\n{}# ///\n{}",
                                                     more, python_check));
  }

  Workspace user;
};

TEST_F(PackageRunners, UvScriptWithADependency) {
  write_uv_script();
  fetch(uv_index, "uv run .claude/hooks/guard.py");
  const auto environments = user.home() / ".cache/uv/environments-v2";
  const auto before = entries_of(environments);
  expect_sound({"--", ".claude/hooks/guard.py"}, true);
  user.write(".claude/settings.json", R"({"hooks": {"PreToolUse": [{"matcher": "Bash", "hooks": [
    {"type": "command", "command": "uv run $CLAUDE_PROJECT_DIR/.claude/hooks/guard.py"}]}]}})");
  expect_sound({"--project", ".claude/settings.json"}, true);
  EXPECT_EQ(entries_of(environments), before);
}

TEST_F(PackageRunners, UvScriptOnAManagedPythonWithAMovedCache) {
  const auto python = peer_path("tools/bin/python3");
  const auto version =
      trim(user.run({python, "-c", "import platform; print(platform.python_version())"}).out) |
      std::ranges::to<std::string>();
  const auto managed =
      user.home() / std::format(".local/share/uv/python/cpython-{}-linux-x86_64-gnu", version);
  fs::create_directories(managed);
  fs::create_directory_symlink(python.parent_path(), managed / "bin");
  user.environment["XDG_CACHE_HOME"] = user.home() / "elsewhere";
  write_uv_script(std::format("# requires-python = '=={}'\n", version));
  fetch(uv_index, "uv run .claude/hooks/guard.py");
  expect_sound({"--", "uv", "run", ".claude/hooks/guard.py"}, true);
}

TEST_F(PackageRunners, UvProjectThatIsAPackage) {
  user.write("pyproject.toml",
             "[project]\nname = 'demo'\nversion = '1'\ndependencies = ['example-words']\n"
             "[build-system]\nrequires = ['uv_build']\nbuild-backend = 'uv_build'\n");
  user.write("src/demo/__init__.py", "");
  user.write(".claude/hooks/guard.py", "import demo\n" + std::string(python_check));
  fetch(uv_index, "uv run .claude/hooks/guard.py");
  expect_sound({"--", "uv", "run", ".claude/hooks/guard.py"}, true);
}

TEST_F(PackageRunners, Npx) {
  fetch(npm_registry, "npx -y example-words@latest");
  expect_sound({"--", "npx", "-y", "example-words@latest"}, true);
}

TEST_F(PackageRunners, BunAndBunx) {
  user.write("guard.ts",
             "import {WORD} from 'example-words';\n"
             "process.exit((await Bun.stdin.text()).includes(WORD) ? 2 : 0);");
  fetch(
      R"sh(printf '[install]\nregistry = "http://%s/"\n' $1 >bunfig.toml; cp bunfig.toml ~/.bunfig.toml;)sh",
      "bun run guard.ts; bunx example-words; find $TMPDIR ~/.bun -exec touch -h -d 2020-01-01 {} +");
  expect_sound({"--", "bun", "run", "guard.ts"}, false);
  expect_sound({"--", "bunx", "example-words"}, false);
}

TEST_F(PackageRunners, Deno) {
  user.write("deno.json", R"({"imports": {"words": "npm:example-words"}})");
  user.write(".claude/hooks/guard.ts",
             "import words from 'words';\n"
             "Deno.exit((await new Response(Deno.stdin.readable).text()).includes(words.WORD) ? 2 : 0);");
  fetch(npm_registry, "deno run .claude/hooks/guard.ts");
  expect_sound({"--", "deno", "run", ".claude/hooks/guard.ts"}, false);
}

TEST_F(PackageRunners, AnEmptyCacheIsASetUpErrorInTheRunnersOwnWords) {
  write_uv_script();
  user.write("guard.ts", "import 'npm:example-words';");
  for (const Strings& guard : {Strings{"--", "uv", "run", ".claude/hooks/guard.py"},
                               {"--", "npx", "-y", "example-words"},
                               {"--", "deno", "run", "guard.ts"}}) {
    const auto seen = user.guardfuzz(arguments_for(guard));
    EXPECT_EQ(seen.code, 2) << guard[1];
    EXPECT_THAT(seen.err, HasSubstr("example-words"));
    EXPECT_THAT(seen.err, HasSubstr("Run the hook once"));
  }
}

TEST_F(PackageRunners, CredentialsForARegistryStayOutside) {
  user.write("../.npmrc",
             "registry=https://me:made-up@npm.example/\n//npm.example/:_authToken=made-up\n"
             "; made-up\n_password = 'made-up'\n");
  user.write("../.bunfig.toml",
             "[install]\nregistry = { url = \"https://bun.example\", token = \"made-up\" }\n");
  user.environment["NPM_CONFIG_REGISTRY"] = "https://me:made-up@other.example/";
  user.write("guard.sh",
             "#!/bin/sh\nbun --version; cat ~/.npmrc ~/.bunfig.toml >&2; env | grep REG >&2\nexit 1");
  const auto report = to_text(user.report(arguments_for({"--", "./guard.sh"})));
  for (const auto* kept : {"https://npm.example/", "https://bun.example", "https://other.example/"})
    EXPECT_THAT(report, HasSubstr(kept));
  EXPECT_THAT(report, Not(HasSubstr("made-up")));
}

}  // namespace
}  // namespace guardfuzz::testing
