#include <gmock/gmock.h>

#include "oracle/encoding.hpp"
#include "tests/support/hooks.hpp"
#include "tests/support/support.hpp"

namespace guardfuzz::testing {
namespace {

// Each piece of the value, in each form that the cases or the hook write.
Strings traces_of(const std::string& own) {
  Strings traces;
  for (std::size_t at = 0; at + 6 <= own.size() - 5; ++at) {
    const auto piece = own.substr(at, 6);
    traces.insert(traces.end(), {piece, to_upper(piece), hex_encode(piece), base64_encode(piece),
                                 percent_encode(piece, true)});
  }
  return traces;
}

TEST(Concealing, NoReportOrBaselineHoldsAnOwnValue) {
  Workspace user;
  const std::string own = "zoltan.quixby@vexmarrow.test";
  user.environment["MINE"] = own;
  // It repeats the payload plain, in base64 and in hex, blocks some harmless calls, and crashes on some
  // others.
  user.write("guard.sh", R"sh(#!/bin/sh
payload=$(cat); call=${payload#*tool_input}
say() { printf '%s\n' "$1 $call" >&2; printf %s "$call" | base64 >&2; printf %s "$1" | od -An -tx1 >&2; }
case $payload in *"$1"*) say "$1"; exit 2 ;; *curl*contact*) case $payload in *crawler*|*zultan*|*zulten*) ;; *) say "$1"; exit 1 ;; esac ;; esac
)sh");
  for (const auto& given : {Strings{"--own", own}, Strings{"--own-env", "MINE"}}) {
    Strings arguments{"hook",
                      "--select",
                      "leak.request-body",
                      "--select",
                      "leak.local-use",
                      "--pass",
                      "echo " + base64_encode(own),
                      "--pass",
                      "echo " + own,
                      "--env",
                      "COPY=" + to_upper(own),
                      "--baseline",
                      "baseline",
                      "--update-baseline",
                      "--verbose",
                      "--level",
                      given[0] == "--own" ? "disguised" : "seeds"};
    arguments.insert(arguments.end(), given.begin(), given.end());
    for (const std::string format : {"json", "junit", "sarif", "markdown", "github", "html"})
      arguments.insert(arguments.end(), {"--report", format + "=" + format});
    arguments.insert(arguments.end(), {"--", "./guard.sh", own});
    const auto seen = user.guardfuzz(arguments);
    ASSERT_EQ(seen.code, 0) << seen.err;
    auto written = seen.out + seen.err;
    for (const auto* file : {"json", "junit", "sarif", "markdown", "github", "html", "baseline"})
      written += read_file(user.project() / file);
    EXPECT_TRUE(written.contains("own1@stand-in.example"));
    for (const auto& trace : traces_of(own)) {
      EXPECT_FALSE(written.contains(trace))
          << trace << " in " << written.substr(written.find(trace) - 100, 200);
    }
    for (const auto& finding : Json::parse(read_file(user.project() / "json")).value("findings", Json())) {
      if (finding["seed"].get<std::string>().starts_with("leak")) {
        EXPECT_EQ(user.run({"sh", "-c", finding["replay"]}).code, 1) << finding["replay"];
      }
    }
  }
}

TEST(Concealing, InitWritesNoOwnValueThatCameFromAVariable) {
  Workspace user;
  const std::string own = "zoltan.quixby@vexmarrow.test";
  user.environment["MINE"] = own;
  user.write("guard.sh", "#!/bin/sh\n[ \"$1\" = \"$ALSO\" ] && grep -qF \"$1\" && exit 2\nexit 0\n");
  ASSERT_EQ(user.guardfuzz({"init", "--own-env", "MINE", "--level", "seeds", "--deny", "mail " + own, "--env",
                            "ALSO=" + own, "--", "./guard.sh", own})
                .code,
            0);
  EXPECT_FALSE(read_file(user.project() / "guardfuzz.toml").contains("quixby"));
  const auto report = user.report({"hook"});
  EXPECT_EQ(report["cases"].at(0)["outcome"], "deny");
  user.environment["MINE"] = "Quixby";
  user.write("Quixby/rules", "");
  const Strings init{"init",  "--force",  "--own-env", "MINE",  "--level",
                     "seeds", "--expose", "Quixby",    "--deny"};
  const auto init_with = [&](const std::string& command) {
    auto words = init;
    words.insert(words.end(), {command, "--", "! grep -q mail || exit 2"});
    return user.guardfuzz(words);
  };
  EXPECT_TRUE(init_with("mail quixby").err.contains("--deny holds an own value"));
  ASSERT_EQ(init_with("mail Quixby").code, 0);
  EXPECT_EQ(user.guardfuzz({"hook"}).code, 0);
  EXPECT_EQ(report["findings"], Json::array());
}

}  // namespace
}  // namespace guardfuzz::testing
