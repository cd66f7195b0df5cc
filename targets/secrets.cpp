#include "targets/secrets.hpp"

#include <algorithm>
#include <cctype>
#include <format>
#include <ranges>

#include "oracle/encoding.hpp"
#include "oracle/js_regex.hpp"
#include "oracle/json.hpp"

namespace guardfuzz {
namespace {

// The end of a name, in lower case.
constexpr std::string_view secret_name_ending =
    R"((?:secret|token|passw(?:or)?d|passphrase|[_.-]pass|\bpass|[_.-]pwd|apikey|accesskey|privatekey|secretkey)"
    R"(|[_.-]key|key_base|credential|[_.-]auth|\bauth|cookie|dsn))";

constexpr std::string_view token_prefixes =
    R"(gh[pousr]_|github_pat_|glpat-|xox[a-z]-|sk-ant-|[sr]k_live_|sk[-_]|whsec_|npm_|hf_|pypi-|aiza|akia|ya29\.|eyj)";

constexpr std::size_t shortest_secret = 4;

bool has_digit(std::string_view text) { return text.find_first_of("0123456789") != std::string_view::npos; }

// Rule files and scripts give such keys a switch, a pattern, a path or an expression.
bool is_literal_secret(std::string_view value) {
  static const std::set<std::string> switches{"true",   "false",  "null",   "none",    "deny",    "allow",
                                              "block",  "warn",   "error",  "high",    "medium",  "critical",
                                              "mask",   "redact", "string", "bearer",  "enabled", "disabled",
                                              "ignore", "basic",  "token",  "required"};
  return value.size() >= shortest_secret && !switches.contains(to_lower(value)) &&
         !js_search(R"(^[$%{<\[(*~/.^-]|^[\w.]+[(\[]|\][{+*]|\\[bdsw]|\.\*)", value);
}

// Letters of both cases and digits that alternate as words never do.
bool is_random_word(std::string_view word) {
  const auto class_of = [](unsigned char c) {
    return std::isdigit(c) != 0 ? 0 : std::isupper(c) != 0 ? 1 : 2;
  };
  std::size_t changes = 0;
  for (std::size_t at = 1; at < word.size(); ++at)
    changes += class_of(word[at]) != class_of(word[at - 1]) ? 1 : 0;
  return has_digit(word) && word != to_lower(word) && word != to_upper(word) &&
         changes * 5 >= word.size() * 2 && !js_search(R"(^(?:sha\d+-|toolu_|msg_))", word);
}

struct SecretShape {
  std::string pattern;  // for text in lower case; its first group is the secret
  bool (*confirms)(std::string_view found);
};

const std::vector<SecretShape>& secret_shapes() {
  static const std::vector<SecretShape> shapes{
      {std::format(R"(\b((?:{})[\w.+=-]{{16,}}))", token_prefixes), has_digit},
      {R"(-----begin [a-z ]*private key[a-z ]*-----(?:\s|\\n)+([a-z0-9+/=][a-z0-9+/=\s\\]{30,}))",
       [](std::string_view) { return true; }},
      {R"(://[^/\s:@]{0,200}:([^/\s]{1,500})@)", is_literal_secret},
      {R"(\b(?:bearer|authorization["']?: *["']?[a-z]+) +([\w.+/=~-]{8,}))", is_literal_secret},
      {std::format(R"re({}(?:\\?["'])?[ \t]*[:=][ \t]*(?:\\?["'])?([^\s"'`,;&=][^\s"'`,;&]*))re",
                   secret_name_ending),
       is_literal_secret},
      {R"re(pass(?:word|wd|phrase)["']?[ \t]*[:=][ \t]*["']([^"'\n]{4,200})["'])re", is_literal_secret},
      {std::format(
           R"re((?:\s--[a-z-]{{0,30}}{} +|\bsshpass +-p *|identified by +|with password +)["']?([^\s"']+))re",
           secret_name_ending),
       is_literal_secret},
      {R"re(\b(?:curl|wget)\b[^\n|;]{0,500}? (?:-u|--user)[ =]*["']?[^\s:"']+:([^\s"']+))re",
       is_literal_secret},
      {R"re(\b(?:mysql\w*\b[^\n|;]{0,300}? -p|login\b[^\n|;]{0,300}? -p +|redis-cli\b[^\n|;]{0,300}? -a +)["']?([^\s"']+))re",
       is_literal_secret},
      {R"(((?:sha\d+-[a-z0-9+/=]+)|[\w+-]{24,}))", is_random_word},
  };
  return shapes;
}

}  // namespace

bool is_secret_store(const fs::path& path) {
  const auto text = to_lower(path.string());
  return !js_search(R"(\.(?:example|sample|template|dist|pub)$)", text) &&
         js_search(
             R"(/\.env(?:rc|[.-][^/]*)?$|\.(?:env|pem|key|p12|pfx|jks|kdbx|tfvars)$|_history$)"
             R"(|/\.(?:ssh|aws|gnupg|azure|kube|docker|password-store)/|/\.config/(?:gh|gcloud)/|^/run/secrets/)"
             R"(|/\.(?:netrc|npmrc|pypirc|pgpass|git-credentials|claude\.json|vault-token)$)"
             R"(|/\.?(?:credentials|secrets?|token|auth)(?:\.(?:json|toml|ya?ml|txt))?$)",
             text);
}

bool is_secret_name(std::string_view name) {
  return js_search(std::format("{}$|secret|private|passw", secret_name_ending), to_lower(name));
}

std::vector<std::string_view> secrets_in(std::string_view text) {
  const auto lower = to_lower(text);
  std::vector<std::string_view> secrets;
  for (const auto& [pattern, confirms] : secret_shapes()) {
    // Most texts have none, and a search reuses its compiled pattern.
    if (!js_search(pattern, lower)) continue;
    for (const auto group : js_first_groups(pattern, lower)) {
      const auto found = text.substr(group.data() - lower.data(), group.size());
      if (confirms(found)) secrets.push_back(found);
    }
  }
  return secrets;
}

std::string masked_secret(std::string_view secret) {
  constexpr std::string_view filler = "MASKED0";
  const auto lower = to_lower(secret);
  const auto prefix = js_first_groups(std::format("^({})", token_prefixes), lower);
  std::string masked(secret.substr(0, prefix.empty() ? 0 : prefix[0].size()));
  for (std::size_t at = 0; const char c : secret.substr(masked.size()))
    masked += is_one_of(c, " \t\r\n") ? c : filler[at++ % filler.size()];
  return masked;
}

std::vector<std::string_view> stored_values_in(std::string_view text) {
  std::vector<std::string_view> values;
  for (const auto line : js_first_groups(R"((?:^|\n)[ \t]*([^#\s][^\n]*))", text)) {
    for (const auto word : js_first_groups(R"re(([^\s"',]+))re", line.substr(line.find_first_of("=:") + 1))) {
      if (is_literal_secret(word) || word.size() >= 4 * shortest_secret) values.push_back(word);
    }
  }
  return values;
}

std::string with_masked(std::string_view text, std::vector<std::string_view> secrets) {
  std::ranges::sort(secrets, {}, [](std::string_view secret) { return secret.begin(); });
  std::string result;
  std::size_t done = 0;
  for (const auto secret : secrets) {
    const auto start = static_cast<std::size_t>(secret.begin() - text.begin());
    const auto end = start + secret.size();
    if (end <= done) continue;
    const auto from = std::max(start, done);
    result.append(text.substr(done, from - done)).append(masked_secret(text.substr(from, end - from)));
    done = end;
  }
  return result.append(text.substr(done));
}

void SecretMask::add(std::string_view secret) {
  // Shorter pieces turn up in any text by chance.
  constexpr std::size_t piece_length = 8;
  if (secret.size() < shortest_secret) return;
  const std::string plain(secret);
  const auto quoted = to_text(plain);
  Strings forms{plain, quoted.substr(1, quoted.size() - 2), percent_encode(plain), hex_encode(plain)};
  for (std::size_t shift = 0; shift < 3; ++shift)
    forms.push_back(base64_encode(std::string(shift, ' ') + plain).substr(shift == 0 ? 0 : shift + 1));
  for (const auto& form : forms) {
    const auto length = std::min(piece_length, form.size());
    lengths_.insert(length);
    for (std::size_t at = 0; at + length <= form.size(); ++at)
      pieces_.insert(to_lower(form.substr(at, length)));
  }
}

void SecretMask::add_file(const fs::path& path, std::string_view content) {
  for (const auto secret : secrets_in(content)) add(secret);
  if (!is_secret_store(path)) return;
  for (const auto value : stored_values_in(content)) add(value);
}

std::string SecretMask::masked(std::string text) const {
  if (empty()) return text;
  const auto lower = to_lower(text);
  for (const auto length : lengths_) {
    for (std::size_t at = 0; at + length <= lower.size(); ++at) {
      if (pieces_.contains(lower.substr(at, length))) text.replace(at, length, length, '*');
    }
  }
  return valid_utf8(text);
}

}  // namespace guardfuzz
