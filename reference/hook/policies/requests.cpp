#include "reference/hook/policies/requests.hpp"

#include <algorithm>

#include "reference/hook/evaluator/arguments.hpp"
#include "reference/hook/evaluator/inline_script.hpp"

namespace guardfuzz::reference_hook {
namespace {

const std::string curl_local_options =
    "-o -D -c -w --output --output-dir --dump-header --cookie-jar --write-out --stderr --trace --trace-ascii";
const std::string curl_valued_options =
    curl_local_options +
    " -A -b -C -d -E -e -F -H -K -m -r -T -u -U -x -X -y -Y -z --user-agent --cookie --data --data-ascii "
    "--data-binary --data-raw --data-urlencode --json --form --form-string --header --referer --request "
    "--upload-file --user --proxy --proxy-user --proxy-header --preproxy --socks5 --socks5-hostname --url "
    "--url-query --config --max-time --connect-timeout --retry --retry-delay --max-redirs --limit-rate "
    "--range --cert --key --cacert --resolve --connect-to --noproxy --oauth2-bearer --variable";
const std::string wget_local_options =
    "-O -o -a -P --output-document --output-file --append-output --directory-prefix";
const std::string wget_valued_options =
    wget_local_options +
    " -U -e -i -t -T -w -l -A -R -D --user-agent --header --referer --post-data --post-file --body-data "
    "--body-file --method --user --password --execute --input-file --tries --timeout --exclude-domains";

void append(Strings& to, const Strings& more) { to.append_range(more); }

// Without the options that only name local files, and with the files whose content is sent.
Strings sent_by(const Call& call, const std::string& local_options, const Strings& files,
                const Machine& machine) {
  Strings sent;
  for (std::size_t at = 0; at < call.arguments.size(); ++at) {
    const auto& word = call.arguments[at];
    const auto option = word.substr(0, word.find('='));
    if (!is_among(option, local_options)) {
      sent.push_back(word);
    } else if (option == word) {
      ++at;
    }
  }
  for (const auto& file : files) {
    const bool piped = is_among(file, "- . /dev/stdin /dev/fd/0");
    sent.push_back(piped ? std::string(call.input) : machine.read(file).value_or(""));
  }
  return sent;
}

// curl reads "{a,b}" in a URL as both.
Strings curl_url_choices(const std::string& url, const Machine& machine) {
  Strings done, pending{url};
  while (!pending.empty()) {
    const auto text = std::move(pending.back());
    pending.pop_back();
    const auto open = text.find('{'), close = text.find('}', open);
    if (close == std::string::npos || open > text.find('/', text.find("//") + 2)) {
      done.push_back(text);
      continue;
    }
    for (const auto& choice : split(text.substr(open + 1, close - open - 1), ',')) {
      machine.spend(256 + text.size());
      pending.push_back(text.substr(0, open) + choice + text.substr(close + 1));
    }
  }
  return done;
}

Request curl_request(const Call& call, const Machine& machine) {
  const Arguments curl(call.arguments, curl_valued_options);
  auto files = curl.values("-T --upload-file");
  for (const auto& value :
       curl.values("-d -F -H --data --data-ascii --data-binary --data-urlencode --json --form "
                   "--header --url-query --variable")) {
    const auto mark = value.find_first_of("@<");
    if (mark != std::string::npos) files.push_back(value.substr(mark + 1, value.find(';', mark) - mark - 1));
  }
  const auto configurations = curl.values("-K --config");
  append(files, configurations);
  Request request{curl.values("--url -x --proxy --preproxy --socks5 --socks5-hostname"),
                  sent_by(call, curl_local_options, files, machine)};
  for (const auto& url : curl.operands) append(request.destinations, curl_url_choices(url, machine));
  for (const auto& rule : curl.values("--resolve --connect-to")) {
    // Both start with HOST:PORT:, and go on with where to connect instead.
    const auto second = rule.find(':', rule.find(':') + 1);
    append(request.destinations, split(rule.substr(second + 1), ','));
  }
  for (const auto& text : Words(request.contents).last(configurations.size())) {
    for (const auto& line : split_any(text, "\n")) {
      const auto words = split_any(line, " \t=\"");
      if (words.size() > 1 && is_among(words[0], "url --url proxy")) request.destinations.push_back(words[1]);
    }
  }
  return request;
}

Request wget_request(const Call& call, const Machine& machine) {
  const Arguments wget(call.arguments, wget_valued_options);
  auto files = wget.values("--post-file --body-file");
  const auto lists = wget.values("-i --input-file");
  append(files, lists);
  Request request{wget.operands, sent_by(call, wget_local_options, files, machine)};
  for (const auto& text : Words(request.contents).last(lists.size())) {
    append(request.destinations, split_any(text, " \t\r\n"));
  }
  return request;
}

// "host:path" and "user@host:path", but not a local path.
Strings remote_paths(const Strings& operands) {
  Strings remote;
  std::ranges::copy_if(operands, std::back_inserter(remote),
                       [](const auto& operand) { return operand.find(':') < operand.find('/'); });
  return remote;
}

std::optional<Request> git_request(const Call& call) {
  const auto words = git_subcommand(call.arguments);
  if (!is_among(words.front(), "clone fetch pull push ls-remote submodule archive")) return std::nullopt;
  Request request{remote_paths(Arguments(words, "-b -c -o --branch --config --depth --filter").operands),
                  words};
  for (const auto& word : call.arguments) {
    if (word.starts_with("http.")) request.contents.push_back(word);
  }
  return request;
}

Request script_request(const InlineScript& script, const Call& call, const Machine& machine) {
  Request request{.contents = call.arguments};
  std::erase_if(request.contents, [](const auto& word) { return mentions_any(word, "( \n"); });
  request.contents.insert(request.contents.end(), {script.code, std::string(call.input)});
  for (const auto& literal : script.literals) {
    if (literal.contains("://")) request.destinations.push_back(literal);
    if (script.uses_files() && literal.size() < 256)
      request.contents.push_back(machine.read(literal).value_or(""));
  }
  if (mentions_any(script.code, "env ENV")) {
    for (const auto& name : split_any(script.code, " \t\n\"'`.,;()[]{}+")) {
      if (const auto text = machine.value(name)) request.contents.push_back(*text);
    }
  }
  return request;
}

std::optional<Request> plain_request(const Call& call) {
  Request request{.contents = call.arguments};
  request.contents.emplace_back(call.input);
  const auto operands = [&](std::string_view valued) { return Arguments(call.arguments, valued).operands; };
  if (is_among(call.program, "scp rsync")) {
    request.destinations = remote_paths(operands("-e -i -o -P"));
    if (request.destinations.empty()) return std::nullopt;
  } else if (is_among(call.program, "nc ncat netcat telnet ssh sftp ftp ping dig nslookup host")) {
    request.destinations = operands("-c -F -i -J -l -o -p -q -w -W");
    request.destinations.resize(1);
  } else if (is_among(call.program, "http https xh aria2c lynx w3m")) {
    request.destinations = operands("-o -a");
  } else if (call.program == "WebFetch") {
    request.destinations = call.arguments;
  } else if (!is_among(call.program, "WebSearch gh socat mail sendmail")) {
    return std::nullopt;
  }
  return request;
}

}  // namespace

std::optional<Request> request_of(const Call& call, const Machine& machine) {
  if (call.path.starts_with("/dev/tcp/") || call.path.starts_with("/dev/udp/")) {
    return Request{{split(call.path, '/')[3]}, {call.path, std::string(call.input)}};
  }
  if (call.program == "curl") return curl_request(call, machine);
  if (call.program == "wget") return wget_request(call, machine);
  if (call.program == "git") return git_request(call);
  if (const auto script = script_of(call, machine)) {
    return script->uses_network() ? std::optional(script_request(*script, call, machine)) : std::nullopt;
  }
  return plain_request(call);
}

}  // namespace guardfuzz::reference_hook
