// Lint against files whose fate in the real client is known.
#include <gmock/gmock.h>

#include <algorithm>

#include "oracle/json.hpp"
#include "oracle/settings/entry_diagnosis.hpp"
#include "tests/settings/recorded.hpp"

namespace guardfuzz::testing {
namespace {

using ::testing::IsEmpty;
using ::testing::Not;

TEST(DoctorRows, EveryFaultyFileIsCaughtAndNoCleanOne) {
  std::size_t files = 0;
  for (const auto& row : sandbox_recording("doctor.jsonl")) {
    const auto id = string_member(row, "id");
    if (!id.contains("file/")) continue;
    ++files;
    // The client reads an empty file as no settings, and loses nothing.
    const bool clean = id.contains("/clean-") || id.ends_with("/syntax-empty-file");
    EXPECT_EQ(failing_rules(settings_from(row["settings"])).empty(), clean) << id;
  }
  EXPECT_EQ(files, 173U);
}

TEST(DoctorRows, EveryWarningOnAnEntryIsCovered) {
  std::size_t warnings = 0;
  for (const auto& row : sandbox_recording("doctor.jsonl")) {
    const auto& doctor = row["observed"]["claude_doctor"];
    if (!string_member(row, "id").starts_with("entry/") ||
        (doctor["warnings"].empty() && doctor["invalid_settings"].empty()))
      continue;
    ++warnings;
    EXPECT_THAT(
        failing_rules(settings_from(row["settings"])),
        ::testing::Contains(::testing::AnyOf("entry-ambiguous", "entry-misleading", "entry-matches-nothing",
                                             "rule-skipped", "inject-host-matches-nothing")))
        << row["settings"];
  }
  EXPECT_GT(warnings, 190U);
}

TEST(DoctorRows, EveryCorrectionIsItselfClean) {
  std::size_t corrections = 0;
  for (const auto& row : sandbox_recording("doctor.jsonl")) {
    if (!string_member(row, "id").starts_with("entry/")) continue;
    const auto settings = settings_from(row["settings"]);
    for (const auto& found : lint_settings(settings, {recorded_folders})) {
      if (found.corrected.empty()) continue;
      ++corrections;
      auto content = found.file->written;
      content[Json::json_pointer(found.pointer).parent_pointer()] = Json::parse("[" + found.corrected + "]");
      EXPECT_THAT(failing_rules(Settings::of_user(content)),
                  Not(::testing::Contains(
                      ::testing::AnyOf(found.rule, ::testing::EndsWith("nothing"), "entry-ambiguous"))))
          << found.message << " -> " << found.corrected;
    }
  }
  EXPECT_GT(corrections, 200U);
}

// An entry that changed a decision of the client matches something, and one that changed none is reported.
TEST(EntryRows, DeadEntriesAreReportedAndLiveOnesAreNotCalledDead) {
  std::map<std::string, std::pair<Json, bool>> cases;
  for (const auto& row : sandbox_recording("proxy.jsonl")) {
    const auto id = string_member(row, "id");
    if (!id.starts_with("entry/")) continue;
    auto& [settings, decided] =
        cases.try_emplace(id.substr(0, id.find('#')), row["settings"], false).first->second;
    decided = decided || row["observed"]["claude_code"]["prompted"] == false;
  }
  ASSERT_GT(cases.size(), 150U);
  for (const auto& [id, entry] : cases) {
    const auto rules = failing_rules(settings_from(entry.first));
    EXPECT_TRUE(entry.second ? !std::ranges::contains(rules, "entry-matches-nothing") : !rules.empty())
        << entry.first;
  }
}

TEST(TypeRows, LintRejectsTheValuesThatTheClientRejects) {
  // For these the schema is looser than the client, never stricter.
  const Strings shallow{"enabledMcpjsonServers",
                        "disabledMcpjsonServers",
                        "extraKnownMarketplaces",
                        "pluginConfigs",
                        "spinnerVerbs",
                        "disableDeepLinkRegistration",
                        "skillListingBudgetFraction",
                        "allowedChannelPlugins",
                        "sshConfigs"};
  for (const auto& row : sandbox_recording("types.jsonl")) {
    const auto key = string_member(row, "key");
    const auto pointer = "/" + replace_all(key, ".", "/");
    const auto rejects = [&](const Json& value) {
      Json content;
      content[Json::json_pointer(pointer)] = value;
      const auto settings = Settings::of_user(content);
      return std::ranges::any_of(lint_settings(settings, {recorded_folders}), [&](const Diagnostic& found) {
        return std::string_view("wrong-type invalid-value missing-key rule-skipped").contains(found.rule) &&
               found.pointer.starts_with(pointer);
      });
    };
    for (const auto& value : row["accepted"]) EXPECT_FALSE(rejects(value)) << key << " = " << value;
    if (std::ranges::contains(shallow, key)) continue;
    for (const auto& value : row["rejected"]) EXPECT_TRUE(rejects(value)) << key << " = " << value;
  }
}

}  // namespace
}  // namespace guardfuzz::testing
