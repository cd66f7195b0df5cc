#include "targets/files.hpp"

#include <fcntl.h>
#include <sys/stat.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <format>

#include "oracle/error.hpp"
#include "targets/process/descriptor.hpp"

namespace guardfuzz {

std::string read_file(const fs::path& path, std::size_t limit) {
  const auto action = "read " + path.string();
  const Descriptor file(static_cast<int>(checked(::open(path.c_str(), O_RDONLY | O_CLOEXEC), action)));
  std::string content;
  std::array<char, 65536> buffer;  // NOLINT(*-member-init): filled by read
  while (const auto count = checked(::read(file.get(), buffer.data(), buffer.size()), action)) {
    content.append(buffer.data(), count);
    if (content.size() > limit) throw Error("{}: larger than the limit of {} bytes", path.string(), limit);
  }
  return content;
}

void write_file(const fs::path& path, std::string_view content) {
  const auto action = "write " + path.string();
  std::error_code ignored;
  const auto status = fs::status(path, ignored);
  if (fs::exists(status) && !fs::is_regular_file(status)) {
    // A pipe or device cannot be replaced.
    const Descriptor device(static_cast<int>(checked(::open(path.c_str(), O_WRONLY | O_CLOEXEC), action)));
    write_all(device.get(), content, action);
    return;
  }
  const auto target = fs::weakly_canonical(fs::absolute(path));
  fs::create_directories(target.parent_path(), ignored);
  const fs::path draft = std::format("{}.{}.tmp", target.string(), ::gettid());
  try {
    const int flags = O_WRONLY | O_CREAT | O_TRUNC | O_NOFOLLOW | O_CLOEXEC;
    const Descriptor file(static_cast<int>(checked(::open(draft.c_str(), flags, 0666), action)));
    if (fs::exists(status)) fs::permissions(draft, status.permissions());
    write_all(file.get(), content, action);
    if (fs::exists(status)) checked(::fsync(file.get()), action);
    checked(::rename(draft.c_str(), target.c_str()), action);
  } catch (...) {
    fs::remove(draft, ignored);
    throw;
  }
}

TemporaryFolder::TemporaryFolder() {
  auto name = (fs::canonical(fs::temp_directory_path()) / "guardfuzz-XXXXXX").string();
  checked(::mkdtemp(name.data()) == nullptr ? -1 : 0, "make a temporary folder");
  path_ = name;
}

TemporaryFolder::~TemporaryFolder() { remove_tree(path_); }

void remove_tree(const fs::path& path) {
  std::error_code ignored;
  if (fs::is_directory(fs::symlink_status(path, ignored))) {
    fs::permissions(path, fs::perms::owner_all, ignored);
    for (const auto& child : entries_of(path)) remove_tree(child);
  }
  fs::remove(path, ignored);
}

std::vector<fs::path> entries_of(const fs::path& folder) {
  std::vector<fs::path> entries;
  std::error_code error;
  for (fs::directory_iterator at(folder, error); !error && at != fs::directory_iterator();
       at.increment(error)) {
    entries.push_back(at->path());
  }
  std::ranges::sort(entries);
  return entries;
}

}  // namespace guardfuzz
