#include "harness/fuzz/driver.hpp"

#include <fcntl.h>
#include <sys/socket.h>
#include <sys/wait.h>

#include <array>
#include <cstring>

#include "oracle/error.hpp"

extern "C" {
// NOLINTBEGIN(readability-identifier-naming): libFuzzer's names
int LLVMFuzzerRunDriver(int* argc, char*** argv, int (*callback)(const std::uint8_t*, std::size_t));
std::size_t LLVMFuzzerMutate(std::uint8_t* data, std::size_t size, std::size_t capacity);
std::size_t LLVMFuzzerCustomMutator(std::uint8_t* data, std::size_t size, std::size_t capacity,
                                    unsigned seed);
// NOLINTEND(readability-identifier-naming)
}

namespace guardfuzz {
namespace fuzzer_child {

constexpr int channel = 3;

// libFuzzer reads this section as coverage, and clears it before each input.
[[gnu::used,
  gnu::section("__libfuzzer_extra_counters")]] alignas(64) std::array<std::uint8_t, 1U << 16U> counters;
const InputSpace* space = nullptr;

void send_frame(int fd, std::string_view bytes) {
  const std::size_t size = bytes.size();
  std::string frame(sizeof size, '\0');
  std::memcpy(frame.data(), &size, sizeof size);
  write_all(fd, frame.append(bytes), "reach libFuzzer");
}

std::string receive_frame(int fd) {
  std::size_t size = 0;
  const bool announced = receive_exactly(fd, &size, sizeof size);
  std::string bytes(announced ? size : 0, '\0');
  if (!announced || !receive_exactly(fd, bytes.data(), size)) throw Error("libFuzzer ended unexpectedly");
  return bytes;
}

int test_input(const std::uint8_t* data, std::size_t size) try {
  send_frame(channel, std::string(data, data + size));
  const auto answer = receive_frame(channel);
  if (answer.empty()) return -1;
  Features features(answer.size() / sizeof(Features::value_type));
  std::memcpy(features.data(), answer.data(), answer.size());
  for (const auto feature : features) counters.at(feature) = 1;
  return 0;
} catch (const Error&) {
  // The parent has closed the channel, or is gone.
  ::_exit(0);
}

[[noreturn]] void run(int parent, const fs::path& folder, Strings flags) noexcept {
  if (::chdir(folder.c_str()) != 0) ::_exit(1);
  // Ctrl-C is for the parent, and nothing of the parent's is kept open.
  ::setsid();
  ::dup2(parent, channel);
  const int nowhere = ::open("/dev/null", O_RDWR);
  for (int stream = 0; stream < channel; ++stream) ::dup2(nowhere, stream);
  ::close_range(channel + 1, ~0U, 0);

  flags.insert(flags.begin(), {"guardfuzz", "-timeout=0", "-rss_limit_mb=0", "-detect_leaks=0",
                               "-verbosity=0", "-report_slow_units=1000000", "-artifact_prefix=/dev/null."});
  std::vector<char*> words;
  for (auto& flag : flags) words.push_back(flag.data());
  auto count = static_cast<int>(words.size());
  words.push_back(nullptr);
  auto* argv = words.data();
  ::_exit(LLVMFuzzerRunDriver(&count, &argv, test_input));
}

}  // namespace fuzzer_child

FuzzerProcess::FuzzerProcess(const InputSpace& space, const fs::path& folder, const Strings& flags) {
  auto [ours, theirs] = socket_pair(SOCK_STREAM);
  child_ = static_cast<pid_t>(checked(::fork(), "start libFuzzer"));
  if (child_ == 0) {
    fuzzer_child::space = &space;
    fuzzer_child::run(theirs.get(), folder, flags);
  }
  channel_ = std::move(ours);
}

FuzzerProcess::~FuzzerProcess() {
  channel_ = {};
  ::waitpid(child_, nullptr, 0);
}

std::string FuzzerProcess::next_input() { return fuzzer_child::receive_frame(channel_.get()); }

void FuzzerProcess::answer(const Features& features) {
  std::string bytes(features.size() * sizeof(Features::value_type), '\0');
  if (!features.empty()) std::memcpy(bytes.data(), features.data(), bytes.size());
  fuzzer_child::send_frame(channel_.get(), bytes);
}

}  // namespace guardfuzz

// A fuzz target that links this library has no space, and gets libFuzzer's own mutations.
std::size_t LLVMFuzzerCustomMutator(std::uint8_t* data, std::size_t size, std::size_t capacity,
                                    unsigned seed) {
  const auto* space = guardfuzz::fuzzer_child::space;
  if (space == nullptr) return LLVMFuzzerMutate(data, size, capacity);
  const auto mutate_bytes = [capacity](const std::string& bytes) {
    constexpr std::size_t most_growth = 64;
    std::vector<std::uint8_t> buffer(bytes.begin(), bytes.end());
    buffer.resize(std::min(capacity, bytes.size() + most_growth));
    buffer.resize(LLVMFuzzerMutate(buffer.data(), std::min(bytes.size(), buffer.size()), buffer.size()));
    return std::string(buffer.begin(), buffer.end());
  };
  guardfuzz::Random random(seed, "");
  const auto mutated =
      space->mutate(std::string(data, data + size), random, mutate_bytes).substr(0, capacity);
  std::ranges::copy(mutated, data);
  return mutated.size();
}
