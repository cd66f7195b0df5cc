#include "oracle/evidence.hpp"

#include <ranges>
#include <system_error>

#include "oracle/crash.hpp"
#include "oracle/text.hpp"

namespace guardfuzz {
namespace {

Json shown_evidence(const Json& stored) { return stored.is_null() ? Json::object() : stored; }

Json shown_evidence(const ProcessEvidence& evidence) {
  using enum Observation::Ending;
  const auto& seen = evidence.seen;
  Json shown = Json::object();
  if (seen.ending == exited) shown["exit_code"] = seen.code;
  if (seen.ending == signalled) shown["signal"] = seen.code;
  if (seen.ending == not_started) shown["not_started"] = std::generic_category().message(seen.code);
  if (seen.ending == timed_out || seen.ending == flooded) shown["killed"] = true;
  shown.update({{"stdout", seen.out}, {"stderr", seen.err}});
  if (!evidence.cut_site.empty()) shown["crash_site"] = evidence.cut_site;
  if (!evidence.program.empty()) shown["program"] = evidence.program;
  return shown;
}

Json shown_evidence(const HttpEvidence& evidence) {
  const auto& [seen, url] = evidence;
  if (seen.ending == HttpObservation::Ending::answered) return {{"status", seen.status}, {"body", seen.body}};
  if (seen.ending == HttpObservation::Ending::failed) return {{"no_answer", url}};
  return {{"no_answer", url}, {"timed_out", true}};
}

Json shown_evidence(const RoutingEvidence& evidence) { return {{"would_stop", evidence.would_stop}}; }

Json shown_evidence(const ProxyObservation& seen) {
  Json shown{{"answer", printable(abbreviate(seen.answer, 400))}, {"listeners", Json::array()}};
  for (const Visit& visit : seen.visits | std::views::take(4)) {
    shown["listeners"].push_back({{"at", visit.place()},
                                  {"tls", visit.tls},
                                  {"received", printable(abbreviate(visit.head + visit.body, 600))}});
  }
  if (!seen.process.empty()) shown["process"] = seen.process;
  if (seen.exit_code) shown["exit_code"] = *seen.exit_code;
  if (seen.signal) shown["signal"] = *seen.signal;
  return shown;
}

}  // namespace

std::string excerpt(std::string_view output, std::size_t limit) {
  return valid_utf8(abbreviate(output, limit));
}

ProcessEvidence process_evidence(const Observation& seen, std::size_t limit) {
  // Node repeats the text that it could not read, which pushes the exception into the part that is cut.
  const bool damaged = seen.err.size() > limit && shows_uncaught_error(seen.err);
  return {.seen = {seen.ending, seen.code, excerpt(seen.out, limit), excerpt(seen.err, limit)},
          .cut_site = damaged ? crash_site(valid_utf8(seen.err)) : ""};
}

const Observation* process_of(const Evidence& evidence) {
  const auto* process = std::get_if<ProcessEvidence>(&evidence);
  return process == nullptr ? nullptr : &process->seen;
}

std::string_view errors_of(const Evidence& evidence) {
  const auto* seen = process_of(evidence);
  return seen == nullptr ? std::string_view() : seen->err;
}

Json evidence_json(const Evidence& evidence) {
  return std::visit([](const auto& one) { return shown_evidence(one); }, evidence);
}

}  // namespace guardfuzz
