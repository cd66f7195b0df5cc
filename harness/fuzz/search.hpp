#pragma once

#include "harness/fuzz/corpus_folder.hpp"
#include "harness/fuzz/subject.hpp"

namespace guardfuzz {

// Gets each finding, with its shrunk input, as soon as it is confirmed.
using FindingHandler = std::function<void(Finding&, const std::string&)>;

// Runs the saved findings, the seeds and then libFuzzer's inputs on all cores, until the time or the runs are
// spent or Ctrl-C is pressed. Returns what was found by then.
RunResult search(Subject& subject, const CorpusFolder& corpus, const FuzzOptions& options,
                 const FindingHandler& found);

}  // namespace guardfuzz
