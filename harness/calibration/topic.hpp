#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "oracle/settings/settings.hpp"
#include "targets/client/session.hpp"

namespace guardfuzz::calibration {

using Rows = std::vector<Json>;

struct Subject {
  ClientProgram program;
  ClientModel model;  // the release that the oracle speaks for
};

// Both have the shape of a row in corpus/recordings. They agree if all of `predicted` is in `observed`.
struct Comparison {
  Json predicted;
  Json observed;
  Json evidence = Json::object();  // more for a recorded row, which is not compared
};

// One family of questions for the client. Only a row's inputs are asked; its recorded answer guides sampling.
struct Topic {
  std::string name;
  std::string file;  // under corpus/recordings
  std::function<Rows(std::uint64_t seed)> rows;
  std::size_t sample = 0;  // how many rows run without --full
  // Rows with one key share a client, up to `batch_size` of them.
  std::function<std::string(const Json&)> batch_key;
  std::size_t batch_size = 60;
  std::function<std::vector<Comparison>(const Subject&, const Rows&)> compare;
  double tolerance = 0;  // the share of its cases that may disagree without failing the run
};

std::vector<Topic> reply_topics();
std::vector<Topic> routing_topics();
std::vector<Topic> payload_topics();
std::vector<Topic> network_topics();
std::vector<Topic> permission_topics();
Topic permission_request_topic();

// A row's hook as a shell script, and what one that only prints and ends, or hangs, is seen to do.
std::string script_of(const Json& hook);
Observation observation_of(const Json& hook);

// The rows of a file under corpus/recordings that `wanted` accepts.
std::function<Rows(std::uint64_t)> recorded(std::string file, std::function<bool(const Json&)> wanted);

// The oracle's view of the files that the client is given.
Settings settings_of(const ClientSetup& setup, const ClientModel& model);

// A client whose hooks are these, and in which no call can run: a last hook saves its input and denies, an
// ask rule holds the tools that act, and prompts are refused.
class DenyingClient {
 public:
  DenyingClient(const Subject& subject, std::vector<Handler> handlers, ClientSetup setup = {},
                const std::string& matcher = "*");

  struct Seen {
    std::string payload;  // empty if no hook ran
    Strings marks;
    std::string result;
  };
  Seen call(const ModelCall& call);
  // Lets one harmless call of ours run, to bring the client into a state.
  void prepare(const std::string& tool_name, const Json& input);

  // A hook that leaves "NUMBER TOOL" among the marks.
  static Handler marker(std::size_t number);

 private:
  ClientSession session_;
  bool notebook_read_ = false;
};

}  // namespace guardfuzz::calibration
