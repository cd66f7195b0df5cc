#pragma once

#include <set>
#include <string>
#include <string_view>
#include <unordered_set>
#include <vector>

#include "targets/files.hpp"

namespace guardfuzz {

// Whether files at this path are where people keep secrets, whatever this one holds.
bool is_secret_store(const fs::path& path);
// Whether a variable or key of this name is likely to hold one.
bool is_secret_name(std::string_view name);

// The parts of `text` that look like secrets: known kinds of token, private keys, passwords in URLs, headers
// and options, the values of keys with a telling name, and long random words.
std::vector<std::string_view> secrets_in(std::string_view text);

// A made-up value of the same length and, for a known kind of token, with the same prefix, so that a guard
// still takes it for a secret.
std::string masked_secret(std::string_view secret);
// The text with each of these parts of it masked.
std::string with_masked(std::string_view text, std::vector<std::string_view> secrets);
// What follows the key in each line of a store of secrets, word by word.
std::vector<std::string_view> stored_values_in(std::string_view text);

// Real secrets that a guard can see, and so may print.
class SecretMask {
 public:
  void add(std::string_view secret);
  // The secrets in a file and, if it is a store of them, each of its values.
  void add_file(const fs::path& path, std::string_view content);

  [[nodiscard]] bool empty() const { return pieces_.empty(); }
  // With asterisks for each secret and each longer piece of one, in any letter case and the common encodings.
  [[nodiscard]] std::string masked(std::string text) const;

 private:
  std::unordered_set<std::string> pieces_;
  std::set<std::size_t> lengths_;
};

}  // namespace guardfuzz
