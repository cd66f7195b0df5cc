#include "targets/hook/repository.hpp"

#include <openssl/sha.h>

#include <algorithm>
#include <cstdint>
#include <format>

#include "corpus/embedded.hpp"
#include "oracle/encoding.hpp"
#include "oracle/json.hpp"
#include "targets/sandbox/layout.hpp"

// The formats are those of gitformat-pack(5) and gitformat-index(5).

namespace guardfuzz {
namespace {

using TrackedFiles = std::map<std::string, std::string>;

std::string git_hash(std::string_view bytes) {
  std::string digest(SHA_DIGEST_LENGTH, '\0');
  ::SHA1(reinterpret_cast<const unsigned char*>(bytes.begin()), bytes.size(),
         reinterpret_cast<unsigned char*>(digest.data()));
  return digest;
}

std::string with_git_checksum(const std::string& bytes) { return bytes + git_hash(bytes); }

std::string big_endian(std::uint64_t number, std::size_t bytes = 4) {
  std::string text;
  while (bytes-- > 0) text += static_cast<char>(number >> (8 * bytes));
  return text;
}

// A zlib stream of one uncompressed block, which holds up to 65,535 bytes.
std::string stored_in_zlib(std::string_view bytes) {
  constexpr std::uint32_t adler_modulus = 65521;
  std::uint32_t low = 1;
  std::uint32_t high = 0;
  for (const unsigned char byte : bytes) {
    low = (low + byte) % adler_modulus;
    high = (high + low) % adler_modulus;
  }
  auto lengths = big_endian(~bytes.size(), 2) + big_endian(bytes.size(), 2);
  std::ranges::reverse(lengths);
  return std::format("\x78\x01\x01{}{}{}", lengths, bytes, big_endian((high << 16U) | low));
}

// All objects in one pack, since each file of the scratch world adds to the work of a reset.
class GitPack {
 public:
  std::string add_commit(const TrackedFiles& files, const std::string& parent, const std::string& message) {
    constexpr std::size_t hour = 3600;
    const auto person =
        std::format("User <user@example.com> {} +0000", scratch_date - (100 - ++commits_) * hour);
    return hex_encode(
        add(Type::commit, "commit",
            std::format("tree {}\n{}author {}\ncommitter {}\n\n{}\n", hex_encode(add_tree(files)),
                        parent.empty() ? "" : "parent " + parent + "\n", person, person, message)));
  }

  // The entries have the date of the sandbox's files, so git takes an unchanged file for unchanged.
  std::string index_of(const TrackedFiles& files) {
    auto index = "DIRC" + big_endian(2) + big_endian(files.size());
    for (const auto& [path, content] : files) {
      std::string entry;
      for (const std::uint64_t field : std::initializer_list<std::uint64_t>{
               scratch_date, 0, scratch_date, 0, 0, 0, 0100644, 0, 0, content.size()})
        entry += big_endian(field);
      entry += add(Type::blob, "blob", content) + big_endian(path.size(), 2) + path;
      index += entry + std::string(8 - (entry.size() % 8), '\0');
    }
    return with_git_checksum(index);
  }

  void write_to(Fixtures& fixtures) const {
    auto pack = "PACK" + big_endian(2) + big_endian(objects_.size());
    std::string entries;
    for (const auto& [id, bytes] : objects_) {
      entries += big_endian(pack.size()) + id;
      pack += bytes;
    }
    std::string counts;
    for (unsigned first = 0; first < 256; ++first) {
      counts += big_endian(std::ranges::count_if(objects_, [&](const auto& object) {
        return static_cast<unsigned char>(object.first[0]) <= first;
      }));
    }
    const auto name = ".git/objects/pack/pack-" + hex_encode(git_hash(pack));
    fixtures[name + ".pack"] = with_git_checksum(pack);
    fixtures[name + ".idx"] = with_git_checksum(counts + entries + git_hash(pack));
  }

 private:
  enum class Type : unsigned { commit = 1, tree = 2, blob = 3 };

  std::string add(Type type, std::string_view type_name, std::string_view content) {
    std::string header(1, static_cast<char>((static_cast<unsigned>(type) << 4U) | (content.size() & 15U)));
    for (auto rest = content.size() >> 4U; rest > 0; rest >>= 7U) {
      header.back() = static_cast<char>(header.back() | 0x80);
      header += static_cast<char>(rest & 0x7FU);
    }
    auto id = git_hash(std::format("{} {}{}{}", type_name, content.size(), '\0', content));
    objects_[id] = header + stored_in_zlib(content);
    return id;
  }

  std::string add_tree(const TrackedFiles& files) {
    // Git sorts a folder as if its name ended in a slash.
    std::map<std::string, TrackedFiles> children;
    for (const auto& [path, content] : files) {
      const auto length = std::min(path.find('/'), path.size() - 1) + 1;
      children[path.substr(0, length)][path.substr(length)] = content;
    }
    std::string tree;
    for (const auto& [name, below] : children) {
      tree += name.ends_with('/') ? "40000 " + name.substr(0, name.size() - 1) + '\0' + add_tree(below)
                                  : "100644 " + name + '\0' + add(Type::blob, "blob", below.at(""));
    }
    return add(Type::tree, "tree", tree);
  }

  std::map<std::string, std::string> objects_;
  std::size_t commits_ = 0;
};

void apply_changes(TrackedFiles& files, const Json& changes) {
  for (const auto& [path, content] : changes.items()) files[path] = content.get<std::string>();
}

}  // namespace

void add_repository(Fixtures& fixtures) {
  // The user has copied a repository of their own.
  if (fixtures.contains(".git/")) return;
  const auto history = Json::parse(embedded_file("corpus/world/repository.json"));
  GitPack pack;
  TrackedFiles files;
  std::string commit;
  std::map<std::string, std::string> references;
  std::map<std::string, TrackedFiles> files_at;
  for (const auto& step : history.at("commits")) {
    apply_changes(files, step.at("files"));
    commit = pack.add_commit(files, commit, step.at("message"));
    files_at[commit] = files;
    for (const auto& name : step.at("references")) references[name] = commit;
  }

  constexpr std::string_view symbolic = "ref: ";
  const auto head = trim(fixtures.try_emplace(".git/HEAD", "ref: refs/heads/feature\n").first->second);
  const std::string branch(head.starts_with(symbolic) ? head.substr(symbolic.size()) : "refs/heads/feature");
  // Whichever branch is checked out has the newest files, so that the state of the work is the same.
  references[branch] = commit;
  const std::string other_branch = branch == "refs/heads/main" ? "refs/heads/feature" : "refs/heads/main";
  const auto& other_files = files_at.at(references.at(other_branch));
  apply_changes(files, history.at("staged"));

  const auto project = fs::path(isolated_home) / "project";
  Fixtures made{
      {".git/config", replace_all(history.at("config").get<std::string>(), "{remote}", scratch_remote)},
      {".git/index", pack.index_of(files)},
      {".git/refs/remotes/origin/HEAD", "ref: refs/remotes/origin/main\n"},
      {".git/worktrees/project-main/HEAD", std::format("ref: {}\n", other_branch)},
      {".git/worktrees/project-main/commondir", "../..\n"},
      {".git/worktrees/project-main/gitdir", project.string() + "-main/.git\n"},
      {".git/worktrees/project-main/index", pack.index_of(other_files)},
      {"~/project-main/.git", "gitdir: ../project/.git/worktrees/project-main\n"}};
  for (const auto& [name, id] : references) made[".git/packed-refs"] += std::format("{} {}\n", id, name);
  for (const auto& [path, content] : other_files) made["~/project-main/" + path] = content;
  made.merge(files);
  pack.write_to(made);
  fixtures.merge(made);
}

}  // namespace guardfuzz
