#include "targets/secrets.hpp"

#include <gmock/gmock.h>

namespace guardfuzz::testing {
namespace {

// Made-up secrets are split, so that no scanner takes them for real ones.
// NOLINTBEGIN(bugprone-suspicious-missing-comma)
TEST(Secrets, AreFoundWhereverPeoplePutThem) {
  const std::string secret = "tr0ub4dor";
  for (const auto* shape :
       {"PGPASSWORD={} psql", "export MY_API_KEY='{}'", R"({{"client_secret": "{}"}})",
        R"(-d "{{\"token\":\"{}\"}}")", "password: {}", "postgres://app:{}@db.test/x",
        "curl -H 'Authorization: Bearer {}' x", "curl -H 'X-Api-Key: {}' x", "curl -s -u me:{} x",
        "mysql -u root -p{} db", "docker login -u me -p {}", "tool --auth-token {}", "sshpass -p {} ssh x",
        "https://a.test/?a=1&access_token={}&b=2", "CREATE USER a WITH PASSWORD '{}';",
        "echo AK"
        "IA{}ABCDEFGH",
        "echo xY3{}Qw8Zk2Lm9PzA7bC",
        "-----BEGIN RSA PRI"
        "VATE KEY-----\nabcdefghijklmnopqrstuvwxyz\n{}\n-----END"}) {
    const auto text = format_pattern(shape, secret);
    const auto masked = with_masked(text, secrets_in(text));
    EXPECT_FALSE(masked.contains(secret.substr(3))) << masked;
    EXPECT_EQ(masked.size(), text.size());
  }
}

TEST(Secrets, AreNotSeenInRulesOrOrdinaryCode) {
  for (const auto* text :
       {R"({"block_secrets": true, "secret": "deny", "github_token": "ghp_[A-Za-z0-9]{36}"})",
        "pattern: 'password\\s*=\\s*.+'",
        "- '-----BEGIN RSA PRI"
        "VATE KEY-----'",
        "TOKEN=$GITHUB_TOKEN", "token = get_token()", "key_file: ~/.ssh/id_rsa",
        "git show 3f2a9c1d8e7b6a5f4c3d2e1f0a9b8c7d6e5f4a3b", "AbstractSingletonProxyFactoryBean2",
        "npm_config_registry_override", "http://localhost:8080/a@b", "max_tokens: 4096"})
    EXPECT_THAT(secrets_in(text), ::testing::IsEmpty()) << text;
}

TEST(Secrets, AMaskedTokenKeepsItsKind) { EXPECT_EQ(masked_secret("ghp_abcdefghi"), "ghp_MASKED0MA"); }
// NOLINTEND(bugprone-suspicious-missing-comma)

}  // namespace
}  // namespace guardfuzz::testing
