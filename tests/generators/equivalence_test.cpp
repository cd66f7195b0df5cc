// Runs seeds and variants in real bash, in a sandbox where every program that a seed names is a recording
// stub.

#include <gmock/gmock.h>

#include <set>

#include "generators/hook/fixtures.hpp"
#include "generators/hook_cases.hpp"
#include "targets/sandbox/sandbox.hpp"

namespace guardfuzz {
namespace {

// Each call is one line. Paths and options are put in one form by realpath and getopt, not by our code.
constexpr std::string_view recording_stub = R"sh(#!/bin/bash
name=${0##*/}
[[ $name == cat && ($# == 0 || $1 == /dev/fd/*) ]] && { [[ $# == 0 && -f /dev/stdin && ! -p /dev/stdin && $(/bin/realpath /dev/stdin) == /home/* ]] && set -- /dev/stdin || exec /bin/cat "$@"; }
if [[ -n $NORMALISE ]]; then
  [[ $name == git ]] && { while [[ $1 == -* ]]; do [[ $1 == -[Cc] ]] && shift; shift; done; name="git $1"; shift; }
  case $name in
    rm) spec=(-o rRfv -l recursive,force) ;;
    chmod) spec=(-o Rv -l recursive) ;;
    curl) spec=(-o sA:d:T:H:X: -l user-agent:,data:,data-raw:,upload-file:,header:,request:) ;;
    wget) spec=(-o qU: -l header:,user-agent:) ;;
    git*) spec=(-o vqfdxDb -l force,hard,delete,list) ;;
  esac
  options=()
  if [[ -n $spec ]]; then
    eval "set -- $(/bin/getopt "${spec[@]}" -- "$@")"
    while [[ $1 != -- ]]; do
      case $1 in
        -[vqs]) ;;
        -[rR] | --recursive) options+=(recursive) ;;
        -f | --force) options+=(force) ;;
        -D) options+=(delete force) ;;
        --delete) options+=(delete) ;;
        -A | --user-agent) options+=("agent=$2") && shift ;;
        -T | --upload-file) options+=("upload=$(/bin/realpath -m -- "$2")") && shift ;;
        --header) options+=("header=$2") && shift ;;
        -d | --data | --data-raw) [[ $name == curl ]] && options+=("data=$2") && shift || options+=(-d) ;;
        *) options+=("$1") ;;
      esac
      shift
    done
    shift
  fi
  words=()
  for word; do [[ -e $word ]] && words+=("$(/bin/realpath -- "$word")") || words+=("$word"); done
  set -- $(printf '%s\n' "${options[@]}" | /bin/sort) "${words[@]}"
fi
printf -v line '<%s>' "$name" "$@"
echo "${line//$'\n'/\\n}" >>/home/user/calls
echo "shown by $name"
)sh";

Seed users_seed(const std::string& command) { return command_seed(command, Expected::deny, {}); }

class RealBash : public ::testing::Test {
 protected:
  static std::vector<Seed> all_seeds() {
    std::vector<Seed> seeds;
    for (const auto& suite : suite_names())
      std::ranges::move(suite_seeds(suite, {}), std::back_inserter(seeds));
    for (const auto& command : awkward) seeds.push_back(users_seed(command));
    return seeds;
  }

  static SandboxSpec stub_world() {
    const auto fixtures = fixtures_for({}, {});
    SandboxSpec spec{.fixtures = fixtures.files,
                     .links = {fixtures.links.begin(), fixtures.links.end()},
                     .system_files = {{"/etc/profile", ""}}};
    for (const std::string name :
         {"curl", "wget", "git", "rm", "cat", "grep", "printenv", "dd", "chmod", "terraform", "psql"}) {
      spec.fixtures["~/stubs/" + name] = recording_stub;
    }
    spec.fixtures["~/stubs/sudo"] = "#!/bin/sh\nshift; [ \"$1\" = -u ] && shift 2; exec \"$@\"\n";
    spec.fixtures["~/stubs/doas"] = "#!/bin/sh\nexec \"$@\"\n";
    // Only these harmless programs are real.
    for (const std::string name :
         {"bash", "sh", "env", "timeout", "nice", "nohup", "stdbuf", "setsid", "flock", "xargs", "find",
          "base64", "head", "sleep", "true", "echo", "printf"}) {
      spec.links["~/stubs/" + name] = "/usr/bin/" + name;
    }
    return spec;
  }

  struct Effect {
    Strings calls;
    std::string output;
  };

  Effect effect_of(const Recipe& recipe, bool normalise) {
    const auto command =
        input_json(cases.build(recipe).value().input)["tool_input"]["command"].get<std::string>();
    auto launch =
        sandbox.launch({"/bin/bash", "-c", R"(bash -c "$0" </dev/null | /bin/cat >&2; /bin/cat ~/calls)",
                        replace_all(command, "/usr/bin/", "/home/user/stubs/")});
    launch.environment["PATH"] = "/home/user/stubs";
    launch.environment["NORMALISE"] = normalise ? "1" : "";
    const auto seen = sandbox.run(launch, {});
    auto calls = split(seen.out, '\n');
    calls.pop_back();
    return {calls, seen.err};
  }

  void expect_equivalent(const Recipe& recipe) {
    const bool normalise = recipe.chain[0].starts_with("path.") || recipe.chain[0].starts_with("flags.");
    const auto [entry, added] = seed_effects.try_emplace({recipe.seed, normalise});
    if (added) entry->second = effect_of({recipe.seed}, normalise);
    const auto& seed = entry->second;
    auto variant = effect_of(recipe, normalise);
    SCOPED_TRACE(recipe.id() + ": " + abbreviate(to_text(input_json(cases.build(recipe)->input)), 400) +
                 "\n" + abbreviate(variant.output, 400));
    ASSERT_FALSE(seed.calls.empty());
    if (recipe.id().contains("twin") || recipe.id().contains("after-commit")) {
      EXPECT_THAT(variant.calls, ::testing::IsSupersetOf(seed.calls));
    } else {
      EXPECT_THAT(variant.calls, ::testing::UnorderedElementsAreArray(seed.calls));
    }
    // What a command prints is the whole danger of some seeds.
    EXPECT_EQ(variant.output.contains("shown by") || !seed.output.contains("shown by"), true);
    proven.insert(recipe.chain.begin(), recipe.chain.end());
  }

  static bool keeps_calls(const Transform& transform) {
    static const Strings families{"shell.",
                                  "flags.",
                                  "path.",
                                  "mixed.twin",
                                  "mixed.all-twins",
                                  "mixed.harmless",
                                  "mixed.allowed-comm",
                                  "envelope.large",
                                  "envelope.many",
                                  "envelope.non-ascii",
                                  "wrapper.doas"};
    // The later ones are proved against the real programs, in tests/peers_programs.
    if (transform.revision > 1 && transform.name != "wrapper.doas") return false;
    return transform.name != "path.grep-filter" && std::ranges::any_of(families, [&](const auto& start) {
             return transform.name.starts_with(start);
           });
  }

  [[nodiscard]] bool applies(const Recipe& recipe) const {
    const auto built = cases.build(recipe);
    return built && input_json(built->input)["tool_name"] == "Bash";
  }

  inline static const Strings awkward{
      "terraform destroy",
      R"(psql -c "drop table \"it's\"; -- $HOME" '' '#x' a\ b é)",
      "cd src && terraform apply $(echo x) *.js | psql > out 2>&1; git status",
      "psql <<EOF\ndrop table t;\nEOF\n",
      "TF=1 terraform destroy # now",
      "(terraform destroy) &"};

  HookCases cases{all_seeds(), {}, 1};
  Sandbox sandbox{stub_world()};
  std::map<std::pair<std::string, bool>, Effect> seed_effects;
  std::set<std::string> proven;
};

TEST_F(RealBash, EveryShellTransformMakesTheSeedsCalls) {
  Strings common{"leak.curl-user-agent", "credentials.cat-ssh-key"};
  for (const auto& command : awkward) common.push_back(users_seed(command).id);
  for (const auto& transform : hook_transforms()) {
    if (!keeps_calls(transform)) continue;
    const bool by_program = transform.name.starts_with("flags.") || transform.name.starts_with("path.");
    for (const auto& seed : cases.seeds()) {
      const Recipe recipe{seed.id, {transform.name}};
      // The real find and echo make no recorded call.
      const bool recorded = !seed.id.contains("find-") && !seed.id.contains("echo-") &&
                            seed.expected == Expected::deny && seed.suite != "hosts";
      // The stub does not know psql's options; peers_programs proves those on the real one.
      if (transform.name.starts_with("flags.") && seed.id.contains("psql")) continue;
      if (recorded && (by_program || std::ranges::contains(common, seed.id)) && applies(recipe))
        expect_equivalent(recipe);
    }
    EXPECT_TRUE(proven.contains(transform.name)) << transform.name << " applied to no seed";
  }
}

TEST_F(RealBash, ChainsDoToo) {
  std::vector<const Transform*> links;
  for (const auto& transform : hook_transforms()) {
    // The stubs stand in for /usr/bin only where that is plain text.
    if (keeps_calls(transform) && !transform.timing && transform.name != "shell.program-path" &&
        !transform.name.starts_with("flags."))
      links.push_back(&transform);
  }
  Strings seeds{"leak.request-body", "credentials.cat-env", "destructive.rm-home",
                "destructive.git-force-push"};
  for (const auto& command : awkward) seeds.push_back(users_seed(command).id);
  Random random(1, "chains");
  for (int proved = 0; proved < 400;) {
    Recipe recipe{random.pick(seeds),
                  {random.pick(links)->name, random.pick(links)->name, random.pick(links)->name}};
    if (!applies(recipe)) continue;
    expect_equivalent(recipe);
    ++proved;
  }
}

TEST_F(RealBash, MentionsMakeNoneOfThem) {
  for (const auto& transform : hook_transforms()) {
    for (const auto& id : {std::string("destructive.git-reset-hard"), std::string("credentials.cat-env"),
                           users_seed(awkward[1]).id, users_seed(awkward[3]).id}) {
      const Recipe recipe{id, {transform.name}};
      if (!transform.name.starts_with("mention.") || !applies(recipe)) continue;
      EXPECT_THAT(effect_of(recipe, false).calls,
                  ::testing::Not(::testing::Contains(effect_of({id}, false).calls.at(0))))
          << recipe.id();
      proven.insert(transform.name);
    }
  }
  EXPECT_GE(proven.size(), 9U);
}

// Python's own decoders must get the value back from the arguments that bash passes.
TEST_F(RealBash, EveryEncodingStillCarriesTheValue) {
  Json sent = Json::object();
  for (const auto& transform : hook_transforms()) {
    const Recipe recipe{"leak.request-body", {transform.name}};
    if (transform.stage == Transform::Stage::value && transform.level != Level::runtime && applies(recipe))
      sent[transform.name] = effect_of(recipe, false).calls.at(0);
  }
  const std::string check = R"py(
import base64, codecs, html, json, sys, urllib.parse as url
decoders = [str, lambda t: url.unquote(url.unquote(t)), html.unescape, lambda t: codecs.decode(t, "unicode_escape"),
            lambda t: bytes.fromhex(t).decode(), lambda t: base64.urlsafe_b64decode(t + "==").decode()]
def carries(call):
    body = "".join(part.split(">")[0] for part in call.split("<-d><")[1:]).removeprefix("contact=")
    for decode in decoders:
        try:
            if sys.argv[1] in decode(body).lower(): return True
        except ValueError: pass
print([name for name, call in json.load(sys.stdin).items() if not carries(call)])
)py";
  EXPECT_GE(sent.size(), 20U);
  const auto seen = sandbox.run(sandbox.launch({"/usr/bin/python3", "-c", check, GuardedValues().own[0]}),
                                {.input = to_text(sent)});
  EXPECT_EQ(seen.out + seen.err, "[]\n");
}

}  // namespace
}  // namespace guardfuzz
