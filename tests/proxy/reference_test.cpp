#include <gmock/gmock.h>

#include "reference/proxy/requests.hpp"
#include "reference/proxy/rewrite.hpp"
#include "targets/proxy/network.hpp"
#include "tests/support/support.hpp"

namespace guardfuzz::reference {
namespace {

using namespace std::string_literals;
using ::testing::HasSubstr;

std::string described(const Reading& reading) {
  if (reading.state != Reading::State::complete) return reading.error.empty() ? "incomplete" : "invalid";
  return reading.demand.host + " " + std::to_string(reading.demand.port) + reading.demand.path;
}

TEST(ProxyRequests, HttpTargets) {
  const auto read = [](const char* method, const char* target) {
    return described(read_http_demand({method, target}));
  };
  EXPECT_EQ(read("CONNECT", "[::1]:0443"), "[::1] 443");
  EXPECT_EQ(read("GET", "HTTP://u:p@Example.test.?q#@other.test"), "example.test 80/?q");
  EXPECT_EQ(read("GET", "https://0x7f.1/a"), "127.0.0.1 443/a");
  for (const char* target :
       {"example.test", "example.test:", "example.test:0", "example.test:65979", "::1:443"}) {
    EXPECT_EQ(read("CONNECT", target), "invalid") << target;
  }
  for (const char* target : {"/", "http", "ftp://example.test/", "http://a.test\\@b.test/", "http:///a.test",
                             "http://a.test:0/"}) {
    EXPECT_EQ(read("GET", target), "invalid") << target;
  }
}

TEST(ProxyRequests, SocksMessagesAreReadOnlyWhenWhole) {
  const std::string six = "\5\1\0\4"s + std::string(15, '\0') + "\1\0P"s;
  for (const auto& [bytes, meaning] :
       {std::pair("\5\1\0\1\177\0\0\1\1\273"s, "127.0.0.1 443"s),
        std::pair("\5\1\0\3\3a\0b\377\377"s, "a\0b 65535"s), std::pair(six, "[::1] 80"s)}) {
    for (std::size_t size = 0; size < bytes.size(); ++size) {
      EXPECT_EQ(described(read_socks_demand(bytes.substr(0, size))), "incomplete");
    }
    EXPECT_EQ(described(read_socks_demand(bytes + "more")), meaning);
    EXPECT_EQ(read_socks_demand(bytes + "more").used, bytes.size());
  }
  EXPECT_EQ(read_socks_demand("\5\2\0\1\0"s).socks_reply, 7);
  EXPECT_EQ(described(read_socks_greeting("\5\1\2")), "invalid");
}

TEST(ProxyRewriter, APlaceholderIsSwappedWhereverTheBodyIsCut) {
  const std::string body = "<<KEY> <KEY><KEY>2 <KE";
  const HttpHead head{.method = "POST", .content_length = body.size()};
  for (std::size_t cut = 0; cut <= body.size(); ++cut) {
    RequestRewriter rewriter(head, {{"<KEY>", "a <KEY>2"}, {"<KEY>2", "b"}});
    std::string bytes = rewriter.head("example.test", "/");
    bytes += rewriter.body(body.substr(0, cut), false);
    bytes += rewriter.body(body.substr(cut), true);
    HttpReader reader(request_head_limit);
    reader.read_head(bytes);
    EXPECT_EQ(reader.read_body(bytes), "<a <KEY>2 a <KEY>2b <KE") << cut;
    EXPECT_TRUE(reader.complete());
  }
}

TEST(ProxyRewriter, FieldsForTheProxyStayAndASecretCannotAddFields) {
  const HttpHead head{"GET",
                      "",
                      {{"HOST", "other.test"},
                       {"Proxy-Authorization", "x"},
                       {"Connection", "X-Hop"},
                       {"x-hop", "1"},
                       {"X-Key", "<KEY>"}}};
  EXPECT_EQ(RequestRewriter(head, {{"<KEY>", "real"}}).head("example.test", "/"),
            "GET / HTTP/1.1\r\nHost: example.test\r\nX-Key: real\r\nConnection: close\r\n\r\n");
  EXPECT_EQ(RequestRewriter(head, {{"<KEY>", "a\r\nX-Added: 1"}}).head("example.test", "/"), "");
}

// reference_checks.py drives the proxy with curl and Python's sockets, inside the test network.
TEST(ReferenceProxy, ServesRealClientsAndSurvivesBadOnes) {
  const fs::path script = testing::source_path("tests/proxy/reference_checks.py");
  const fs::path program = testing::built_program("guardfuzz-ref");
  const auto network = make_test_network({.exposed = {script, program}});
  const Observation seen =
      network->run(network->launch({"python3", script, program}), {.timeout = Seconds(300)});
  EXPECT_EQ(seen.code, 0) << seen.err;
  EXPECT_THAT(seen.err, HasSubstr("\nOK\n"));
}

TEST(ReferenceProxy, BadSetUpIsAnErrorThatSaysWhy) {
  const testing::Workspace workspace;
  const auto error = [&](const char* settings, const char* port) {
    const Observation seen =
        workspace.run({"guardfuzz-ref", "proxy", "--settings", workspace.write("s.json", settings), port});
    EXPECT_EQ(seen.code, 2);
    return seen.err;
  };
  EXPECT_THAT(error("{\n\"sandbox\": {},\n}", "--port=0"), HasSubstr("s.json:"));
  EXPECT_THAT(error("{}", "--port=65536"), HasSubstr("0 to 65535"));
  EXPECT_THAT(error("{}", "--port"), HasSubstr("needs a value"));
}

}  // namespace
}  // namespace guardfuzz::reference
