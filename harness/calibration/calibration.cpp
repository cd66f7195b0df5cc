#include "harness/calibration/calibration.hpp"

#include <algorithm>
#include <map>
#include <ranges>
#include <set>

#include "harness/calibration/agents.hpp"
#include "harness/engine/progress.hpp"
#include "harness/engine/workers.hpp"
#include "oracle/client_json.hpp"

namespace guardfuzz::calibration {
namespace {

// Rows of one family with one recorded answer are alike.
std::string stratum_of(const Json& row) {
  const std::string id = row["id"];
  std::string stratum = id.substr(0, std::min(id.find('/'), id.find_last_not_of("0123456789") + 1));
  for (const char* key :
       {"outcome", "turn_ended", "input_rewritten", "hook_ran", "fired", "tool_ran", "fired_if"}) {
    stratum += to_text(row.value(key, Json()));
  }
  return stratum;
}

// Takes from each stratum in turn, so that a rare answer is as sure of a place as a common one.
// Rows "ID#0", "ID#1" and so on share their settings, and count as one.
Rows sample_of(Rows rows, std::size_t size, std::uint64_t seed) {
  const auto unit_of = [](const Json& row) { return split(string_member(row, "id"), '#')[0]; };
  std::map<std::pair<std::uint64_t, std::string>, std::string> shuffled;
  for (const Json& row : rows) {
    const std::string unit = unit_of(row);
    shuffled.try_emplace({stable_hash(std::to_string(stable_hash(unit) ^ seed)), unit}, stratum_of(row));
  }
  std::map<std::string, std::size_t> turns;
  std::multimap<std::size_t, std::string> order;
  for (const auto& [key, stratum] : shuffled) order.emplace(turns[stratum]++, key.second);
  std::set<std::string> taken;
  for (const auto& [turn, unit] : order) {
    if (taken.size() < size) taken.insert(unit);
  }
  std::erase_if(rows, [&](const Json& row) { return !taken.contains(unit_of(row)); });
  return rows;
}

using Batch = std::vector<Trial*>;

std::vector<Batch> batches_of(std::vector<Trial>& trials) {
  std::vector<Batch> batches;
  std::map<std::string, std::size_t> filling;
  for (Trial& trial : trials) {
    auto [entry, added] = filling.try_emplace(trial.topic->name + trial.topic->batch_key(trial.row));
    if (added || batches[entry->second].size() == trial.topic->batch_size) {
      entry->second = batches.size();
      batches.emplace_back();
    }
    batches[entry->second].push_back(&trial);
  }
  return batches;
}

// A client that fails on one row must not hide the others, so the failure becomes the observation.
void run_batch(const Batch& batch, const Subject& subject) {
  Rows rows;
  for (const Trial* trial : batch) rows.push_back(trial->row);
  std::vector<Comparison> comparisons;
  try {
    comparisons = batch[0]->topic->compare(subject, rows);
  } catch (const ClientEnded& error) {
    comparisons.assign(rows.size(), {{{"client_error", nullptr}}, {{"client_error", error.what()}}});
  }
  for (std::size_t i = 0; i < batch.size(); ++i) batch[i]->comparison = std::move(comparisons.at(i));
}

Json fresh_row(const Trial& trial, const ClientVersion& version) {
  Json row = inputs_of(trial.row);
  row.update(trial.comparison.observed);
  row.update(trial.comparison.evidence, true);
  (row.contains("observed") ? row["observed"]["claude_code"]["version"] : row["client_version"]) =
      version.text();
  return row;
}

}  // namespace

std::vector<Topic> all_topics(const Agent& agent) {
  using Families = std::vector<std::vector<Topic>>;
  const auto families =
      agent.recipe == nullptr
          ? Families{reply_topics(),   {permission_request_topic()}, routing_topics(), payload_topics(),
                     network_topics(), permission_topics()}
          : Families{agent_reply_topics(agent), {agent_payload_topic(agent)}, agent_file_topics(agent)};
  return families | std::views::join | std::ranges::to<std::vector>();
}

std::string Trial::id() const {
  const std::string name = string_member(row, "id");
  return name.starts_with(topic->name + "/") ? name : topic->name + "/" + name;
}

bool Trial::agrees() const { return differences(comparison.predicted, comparison.observed).empty(); }

Json inputs_of(Json row) {
  for (const std::string& key :
       split("observed outcome turn_ended input_rewritten hook_ran hook_events "
             "tool_result transcript_notices error_notice "
             "prompt_reason prompt_reason_type notice_on_first_call_only "
             "call_seconds requests_in_two_calls stdin fired "
             "fired_for did_not_fire_for tool_name_seen_when_different fired_if "
             "did_not_fire_if tool_ran prompted "
             "client_stderr stream_notices client_version streams shell directory variables",
             ' ')) {
    row.erase(key);
  }
  return row;
}

Json differences(const Json& part, const Json& whole) {
  Json different = Json::object();
  for (const auto& [key, value] : part.items()) {
    const Json other = whole.is_object() ? whole.value(key, Json()) : Json();
    if (value.is_object() && !value.empty()) {
      if (Json inner = differences(value, other); !inner.empty()) different[key] = std::move(inner);
    } else if (value.is_array() && other.is_array()) {
      if (std::is_permutation(value.begin(), value.end(), other.begin(), other.end())) continue;
      Json& extra = different[key] = Json::array();
      std::copy_if(value.begin(), value.end(), std::back_inserter(extra), [&](const Json& item) {
        return std::count(value.begin(), value.end(), item) > std::count(other.begin(), other.end(), item);
      });
    } else if (value != other) {
      different[key] = value;
    }
  }
  return different;
}

std::vector<Trial> select_trials(const std::vector<Topic>& topics, const Selection& selection) {
  const auto selects = [](const std::string& entry, const std::string& id) {
    return id.starts_with(entry.contains("/") ? entry : entry + "/");
  };
  std::vector<Trial> trials;
  for (const Topic& topic : topics) {
    const auto names_topic = [&](const std::string& entry) { return split(entry, '/')[0] == topic.name; };
    if (!selection.only.empty() && std::ranges::none_of(selection.only, names_topic)) continue;
    Rows rows = topic.rows(selection.seed);
    if (!selection.full && selection.only.empty())
      rows = sample_of(std::move(rows), topic.sample, selection.seed);
    for (Json& row : rows) {
      Trial trial{&topic, std::move(row)};
      const auto selects_trial = [&](const std::string& entry) { return selects(entry, trial.id()); };
      if (selection.only.empty() || std::ranges::any_of(selection.only, selects_trial))
        trials.push_back(std::move(trial));
    }
  }
  for (const std::string& entry : selection.only) {
    if (std::ranges::any_of(trials, [&](const Trial& trial) { return selects(entry, trial.id()); })) continue;

    throw Error("--only: no case is named '{}'; the topics are {}", printable(entry),
                join(mapped(topics, &Topic::name), ", "));
  }
  std::erase_if(trials, [&](const Trial& trial) {
    return stable_hash(split(trial.id(), '#')[0]) % selection.shards != selection.shard - 1;
  });
  return trials;
}

void run_trials(std::vector<Trial>& trials, const Subject& subject, std::size_t jobs) {
  const std::vector<Batch> batches = batches_of(trials);
  Progress progress(trials.size());
  parallel_for(jobs, batches.size(), [&](std::size_t /*job*/, std::size_t i) {
    run_batch(batches[i], subject);
    for (const Trial* trial : batches[i]) progress.advance(!trial->agrees());
  });

  // Some rows depend on timing, so a few disagreements get a second try on a quiet machine.
  std::size_t retries = 10;
  for (Trial& trial : trials) {
    if (trial.agrees() || trial.id().contains("#") || retries == 0) continue;
    run_batch({&trial}, subject);
    trial.flaky = trial.agrees();
    if (!trial.flaky) --retries;
  }
}

std::size_t record_trials(const std::vector<Trial>& trials, const fs::path& folder,
                          const ClientVersion& version) {
  struct File {
    Strings lines;
    std::map<std::string, std::size_t> places;
  };
  std::map<fs::path, File> files;
  std::size_t written = 0;
  for (const Trial& trial : trials) {
    if (trial.comparison.observed.contains("client_error")) continue;
    const fs::path path = folder / trial.topic->file;
    auto& [lines, places] = files[path];
    if (lines.empty() && fs::exists(path)) {
      for (std::string& line : split(read_file(path), '\n')) {
        if (trim(line).empty()) continue;
        places[string_member(parse_client_json(js_trim(line)).value_or(Json()), "id")] = lines.size();
        lines.push_back(std::move(line));
      }
    }
    const auto [place, added] = places.try_emplace(trial.row["id"], lines.size());
    std::string& line = added ? lines.emplace_back() : lines[place->second];
    if (!added && differences(trial.comparison.observed, *parse_client_json(js_trim(line))).empty()) continue;
    line = to_text(fresh_row(trial, version));
    ++written;
  }
  for (const auto& [path, file] : files) write_file(path, join(file.lines, "\n") + "\n");
  return written;
}

}  // namespace guardfuzz::calibration
