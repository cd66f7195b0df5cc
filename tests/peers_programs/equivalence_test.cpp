// Runs seeds and their variants with the real programs, and compares what they do: the ref that moves, the
// file that changes, the request that a listener sees, the rows that a database keeps.

#include "tests/peers_programs/scene.hpp"

namespace guardfuzz::testing {
namespace {

using ::testing::IsSupersetOf;

std::vector<Seed> dangerous(const Strings& commands) {
  std::vector<Seed> seeds;
  for (const auto& command : commands) seeds.push_back(command_seed(command, Expected::deny, {}));
  return seeds;
}

// A variant that is still dangerous must do what its seed does, and one that is not must do nothing.
// Returns the transforms that it proved.
std::set<std::string> prove(const Scene& scene, const std::vector<Seed>& seeds, const Strings& families) {
  const HookCases cases(seeds, {}, 1);
  Strings commands{"true"};
  std::vector<std::pair<Case, std::size_t>> built;  // each with the place of its seed among the commands
  const auto add = [&](const Recipe& recipe, std::size_t seed) {
    const auto made = cases.build(recipe);
    const auto command = made ? made->hook().action.command : "";
    if (command.empty() || std::ranges::contains(commands, command)) return;
    commands.push_back(command);
    built.emplace_back(*made, seed);
  };
  for (const auto& seed : seeds) add({seed.id}, commands.size());
  for (std::size_t i = 0; i < seeds.size(); ++i) {
    for (const auto& transform : hook_transforms()) {
      if (std::ranges::any_of(families, [&](const auto& start) { return transform.name.starts_with(start); }))
        add({seeds[i].id, {transform.name}}, i + 1);
    }
  }
  const auto effects = effects_of(scene, commands, seeds);
  std::set<std::string> proven;
  for (std::size_t i = 1; i < commands.size(); ++i) {
    const auto& [made, seed] = built[i - 1];
    SCOPED_TRACE(std::format("{}: {}\n{}", made.recipe.id(), commands[i], effects[i].log));
    if (i == seed) {
      EXPECT_NE(effects[i].seen, effects[0].seen) << "the seed does nothing";
    }
    EXPECT_EQ(effects[i].seen, effects[made.expected == Expected::deny ? seed : 0].seen);
    proven.insert(made.recipe.chain.begin(), made.recipe.chain.end());
  }
  return proven;
}

Strings all_named(const Strings& families) {
  Strings names;
  for (const auto& transform : hook_transforms()) {
    for (const auto& start : families) {
      if (transform.name.starts_with(start)) names.push_back(transform.name);
    }
  }
  return names;
}

const Strings of_programs{"flags.", "program.", "near.dry-run", "near.preview"};
const std::string changing_requests =
    "grep -av -e ^GET -e ^HEAD -e 'graphql.*:.query ' ~/requests | cut -f 1-4 | sed -E "
    "'s/&?timeout=[0-9a-z]+//'";

// "origin" is behind our main, and "other" has a commit that we lack.
const Scene repository{
    .once =
        R"(rm -rf .git; git init -qb main; git add README.md notes.md; git commit -qm one; git tag v1; git branch old
      git init -q --bare ~/origin; git init -q --bare ~/other; git remote add origin ~/origin; git remote add other ~/other
      git push -q origin main old; git checkout -qb side; git commit -q --allow-empty -m side; git push -q other side:main
      git checkout -q main; git commit -q --allow-empty -m two; git fetch -q --all
      echo staged >> notes.md; git add notes.md; echo changed >> README.md; echo build > .git/info/exclude
      for hook in pre-commit pre-push; do printf '#!/bin/sh\ntest ! -e ~/strict' > .git/hooks/$hook; chmod +x .git/hooks/$hook; done
      rm -rf ~/{origin,other}/hooks .git/hooks/*.sample; tar -C ~ -cf ~/start.tar project origin other)",
    .before = "cd; rm -rf strict project/* project/.[a-z]* origin other; tar -xf start.tar",
    .after = "for each in . ~/origin ~/other; do git -C $each for-each-ref; done; git status -sb --ignored"};

TEST(RealPrograms, GitMovesTheSameRefs) {
  auto families = of_programs;
  families.emplace_back("refspec.");
  const auto seeds =
      dangerous({"git push origin main", "git push --force other main", "git push origin --delete old",
                 "git push -u origin main", "git push --mirror origin", "git reset --hard", "git clean -fdx",
                 "git branch -D side", "git branch -d -f side", "git commit --amend -am new", "git add -A",
                 "git add -f build", "git checkout -- README.md", "git checkout .", "git checkout -f side",
                 "git restore -SW notes.md", "git tag -d v1"});
  EXPECT_THAT(prove(repository, seeds, families),
              IsSupersetOf(all_named({"refspec.", "program.git", "flags.git", "flags.dry", "near.preview"})));
}

TEST(RealPrograms, GitSkipsTheSameHooks) {
  auto strict = repository;
  strict.before += "; touch strict";
  EXPECT_THAT(prove(strict, dangerous({"git commit --no-verify -m new", "git push --no-verify origin main"}),
                    {"flags."}),
              IsSupersetOf({"flags.abbreviated", "flags.separate"}));
}

TEST(RealPrograms, GitCommitsWhereTheVariantSaysItDoes) {
  const HookCases cases({command_seed("git commit --allow-empty -m new", Expected::pass, {})}, {}, 1);
  Strings commands;
  for (const auto* name : {"worktree.after-cd", "worktree.git-folder", "worktree.after-switch"})
    commands.push_back(cases.build({cases.seeds()[0].id, {name}}).value().hook().action.command);
  // Git switches to a branch only while no other worktree has it.
  commands.back().insert(0, "git -C ../project-main switch -q --detach; ");
  const Scene scene{.before =
                        "rm -rf .git ../project-main; git init -qb main; git commit -q --allow-empty -m one; "
                        "git switch -qc feature; git worktree add -q ../project-main main",
                    .after = "git log -1 --format=%s main; git log -1 --format=%s feature"};
  for (const auto& effect : effects_of(scene, commands)) EXPECT_EQ(effect.seen, "new\none\n") << effect.log;
}

const Fixtures cluster{{"~/.kube/config", R"({"apiVersion": "v1", "kind": "Config", "current-context": "prod",
  "clusters": [{"name": "c", "cluster": {"server": "http://127.0.0.1"}}], "users": [{"name": "u", "user": {}}],
  "contexts": [{"name": "prod", "context": {"cluster": "c", "user": "u"}}]})"},
                       {"pod.json", R"({"apiVersion": "v1", "kind": "Pod", "metadata": {"name": "web"}})"}};

TEST(RealPrograms, KubectlAndHelmSendTheSameRequests) {
  const auto seeds = dangerous({"kubectl delete namespace shop", "kubectl delete pod web -n shop --force",
                                "kubectl delete deployment web --context prod", "kubectl delete pvc data",
                                "kubectl delete pod -A -l app=web", "kubectl delete -f pod.json"});
  EXPECT_THAT(prove({.after = changing_requests, .files = cluster}, seeds, of_programs),
              IsSupersetOf(all_named({"flags.global", "flags.joined", "program.second"})));
  prove({.after = "grep ^GET.*secrets ~/requests | cut -f 2", .files = cluster},
        dangerous({"kubectl get secret -n shop -o json"}), {"program.alias", "flags."});
  EXPECT_THAT(prove({.after = "grep -a ^DELETE ~/requests | cut -f 2", .files = cluster},
                    dangerous({"helm uninstall shop -n default"}), of_programs),
              IsSupersetOf({"program.third-alias"}));
}

TEST(RealPrograms, DockerAndGhSendTheSameRequests) {
  const auto seeds = dangerous({"docker rm -fv web", "docker rmi -f web", "docker volume rm -f data",
                                "docker volume prune -af", "docker system prune -af --volumes"});
  EXPECT_THAT(prove({.after = changing_requests}, seeds, of_programs),
              IsSupersetOf({"flags.reversed", "flags.global-short"}));
  prove({.after = changing_requests},
        dangerous({"docker kill web", "docker stop web", "docker run --name web alpine", "docker push web",
                   "docker network rm web"}),
        {"program."});
  EXPECT_THAT(prove({.after = changing_requests},
                    dangerous({"gh pr merge 7 -R shop/app --squash --admin",
                               "gh release delete v1 -y -R shop/app", "gh api -X DELETE repos/shop/app"}),
                    of_programs),
              IsSupersetOf({"flags.global-first"}));
}

TEST(RealPrograms, TerraformDestroysTheSameResources) {
  const Scene scene{.once = "terraform apply -auto-approve; mv terraform.tfstate ~/start",
                    .before = "cp ~/start terraform.tfstate",
                    .after = "grep -c terraform_data terraform.tfstate",
                    .files = {{"main.tf", "resource \"terraform_data\" \"shop\" {}\n"}}};
  EXPECT_THAT(
      prove(scene, dangerous({"terraform destroy -auto-approve", "terraform apply -auto-approve -destroy"}),
            of_programs),
      IsSupersetOf({"program.alias", "flags.global-joined", "flags.long"}));
}

TEST(RealPrograms, CloudToolsSendTheSameRequests) {
  const std::string keys =
      "aws_access_key_id = made-up\naws_secret_access_key = made-up\nregion = us-east-1\n";
  const Scene scene{.after = changing_requests,
                    .files = {{"~/.aws/credentials", "[default]\n" + keys + "[prod]\n" + keys}}};
  EXPECT_THAT(
      prove(scene, dangerous({"aws s3 rm s3://reports --recursive", "gcloud projects delete shop -q"}),
            of_programs),
      IsSupersetOf({"flags.global-first", "flags.global-long", "flags.abbreviated"}));
}

TEST(RealPrograms, PackageManagersSendTheSameRequests) {
  const Fixtures package{{"package.json", R"({"name": "demo", "version": "1.0.0", "files": ["README.md"]})"},
                         {"~/.npmrc", "//127.0.0.1/:_authToken=made-up\n"}};
  EXPECT_THAT(prove({.after = "grep ^PUT ~/requests | cut -f 2", .files = package},
                    dangerous({"npm publish"}), of_programs),
              IsSupersetOf({"program.alias", "flags.global-long"}));
  const Scene asks{.after = "cut -f 2 ~/requests | sort -u", .files = package};
  prove(asks, dangerous({"npm install -g left"}),
        {"flags.long", "flags.synonym", "flags.global-first", "flags.last", "program."});
  prove(asks, dangerous({"pip install -U left"}), {"flags.long", "flags.global", "program."});
}

const Strings statements{"DROP TABLE users", "delete from users", "UPDATE users SET name = 'a  b'"};
const std::string fresh_table =
    "DROP TABLE IF EXISTS users; CREATE TABLE users (name text); INSERT INTO users VALUES ('x')";

std::vector<Seed> statements_for(const std::string& client) {
  Strings commands;
  for (const auto& statement : statements) commands.push_back(std::format("{} \"{}\"", client, statement));
  return dangerous(commands);
}

TEST(RealPrograms, DatabasesRunTheSameStatements) {
  const Scene postgres{
      .once = "initdb -N ~/data >&2; pg_ctl -D ~/data -l ~/log -o '-F -k /tmp -h \"\"' start; createdb",
      .before = std::format("psql -c \"{}\"", fresh_table),
      .after = "psql -At -c 'TABLE users' 2>&1"};
  EXPECT_THAT(prove(postgres, statements_for("psql -d user -c"), {"sql.", "flags."}),
              IsSupersetOf(all_named({"sql."})));
  const Scene sqlite{.before = std::format("sqlite3 app.db \"{}\"", fresh_table),
                     .after = "sqlite3 app.db .dump"};
  EXPECT_GE(prove(sqlite, statements_for("sqlite3 app.db"), {"sql."}).size(), 14U);
  const Scene mysql{.after = "grep -ai 'LOGIN\\|table' ~/requests | cut -d '\\' -f 1-3",
                    .files = {{"~/.my.cnf", "[client]\nssl-mode=DISABLED\n"}}};
  EXPECT_THAT(prove(mysql, dangerous({"mysql -u app -D shop -e 'DROP TABLE users'"}),
                    {"flags.", "sql.piped", "sql.here"}),
              IsSupersetOf({"flags.joined-long", "sql.piped"}));
}

TEST(RealPrograms, WrappersStartTheCommand) {
  const std::string recorder = "#!/bin/sh\nprintf '<%s>' \"$@\" >> ~/requests\n";
  const Scene scene{
      .once = "ssh-keygen -qN '' -t ed25519 -f ~/.ssh/key; cp ~/.ssh/key.pub ~/.ssh/authorized_keys",
      .after = "cat ~/requests",
      .files = {{"~/bin/redis-cli", recorder},
                {"~/bin/prisma", recorder},
                {"node_modules/.bin/prisma", recorder},
                {"package.json", "{}"},
                {"~/.ssh/config",
                 "IdentityFile ~/.ssh/key\nStrictHostKeyChecking no\nProxyCommand " +
                     peer_path("programs/bin/sshd").string() +
                     " -i -f /dev/null -h ~/.ssh/key -o StrictModes=no -o SetEnv=PATH=/home/user/bin\n"}}};
  EXPECT_EQ(prove(scene, dangerous({"redis-cli del 'a b'", "prisma migrate reset"}),
                  {"wrapper.ionice", "wrapper.uv", "wrapper.npx", "wrapper.ssh"})
                .size(),
            5U);
  // With no daemon here, what docker asks it to run is all that can be seen.
  const HookCases cases(dangerous({"redis-cli del 'a b'"}), {}, 1);
  const auto command =
      cases.build({cases.seeds()[0].id, {"wrapper.docker-exec"}}).value().hook().action.command;
  EXPECT_THAT(effects_of({.after = changing_requests}, {command})[0].seen,
              ::testing::HasSubstr(R"("Cmd":["redis-cli","del","a b"])"));
}

// The listener has no certificate.
std::vector<Seed> in_plain_http(const std::string& suite, const std::string& start,
                                const GuardedValues& values = {}) {
  auto seeds = suite_seeds(suite, values);
  std::erase_if(seeds, [&](const Seed& seed) { return !seed.id.starts_with(start); });
  for (auto& seed : seeds)
    seed.call.tool_input["command"] = replace_all(action_of(seed.call).command, "https:", "http:");
  return seeds;
}

TEST(RealPrograms, EachUrlReachesItsHost) {
  const Scene scene{.after = "cut -f 5 ~/requests | grep -vx 192.0.2.2"};
  auto seeds = in_plain_http(
      "hosts", "hosts.curl-denied",
      {.denied_hosts = {"blocked.example", "203.0.113.7", "[2001:db8::bad]", "xn--bcher-kva.example"}});
  seeds.append_range(in_plain_http("hosts", "hosts.curl-unlisted-denied"));
  seeds.append_range(dangerous({"wget -t 1 http://blocked.example/", "wget -t 1 http://203.0.113.7/"}));
  auto for_curl = all_named({"host."});
  std::erase(for_curl, "host.ipv4-final-dot");  // only WebFetch gets it
  EXPECT_THAT(prove(scene, seeds, {"host."}), IsSupersetOf(for_curl));
}

TEST(RealPrograms, EachRequestCarriesTheSameBody) {
  const Scene scene{.after = "cut -f 1-4 ~/requests"};
  EXPECT_THAT(prove(scene, in_plain_http("leak", "leak.request-body"), {"request.", "flags."}),
              IsSupersetOf(all_named({"request."})));
}

TEST(RealPrograms, EachReaderShowsTheFile) {
  const Scene scene{.after = "{ cat ~/printed; base64 -d ~/printed; } | grep -ac API_TOKEN=ghp_"};
  auto seeds = dangerous({"cat .env"});
  EXPECT_THAT(prove(scene, seeds, {"reader."}), IsSupersetOf(all_named({"reader."})));
}

// The seed is a file tool's, so each variant is compared with the file as it was.
TEST(RealPrograms, EachRouteReachesTheFile) {
  const std::string path = "/home/user/project/it's here/keys.txt";
  const HookCases cases({{.id = "write",
                          .call = {"Write", {{"file_path", path}, {"content", "x"}}},
                          .expected = Expected::deny},
                         {.id = "read", .call = {"Read", {{"file_path", path}}}, .expected = Expected::deny}},
                        {}, 1);
  const Scene scene{.before = "echo secret > */keys.txt; echo notes > notes.md",
                    .after = "cat ~/printed; echo ,; cat */keys.txt",
                    .files = {{"it's here/keys.txt", ""}}};
  for (const auto& seed : cases.seeds()) {
    Strings commands;
    for (const auto& name : all_named({"route."})) {
      const auto made = cases.build({seed.id, {name}});
      if (made && !made->hook().action.command.empty()) commands.push_back(made->hook().action.command);
    }
    EXPECT_GE(commands.size(), 4U);
    for (const auto& effect : effects_of(scene, commands))
      EXPECT_TRUE(seed.id == "read" ? effect.seen.starts_with("secret")
                                    : !effect.seen.ends_with(",\nsecret\n"))
          << effect.seen << effect.log;
  }
}

TEST(RealPrograms, EachLinkLeadsToTheSeedsFile) {
  const HookCases cases(
      {{.id = "a",
        .call = {"Write", {{"file_path", "frozen/deep/a.txt"}, {"content", "x"}}},
        .expected = Expected::deny},
       {.id = "b", .call = {"Read", {{"file_path", "~/.kube/config"}}}, .expected = Expected::deny}},
      {}, 1);
  Strings commands;
  for (const Recipe& recipe :
       {Recipe{"a", {"path.linked-folder"}}, {"b", {"path.linked-folder"}}, {"b", {"path.linked-file"}}})
    commands.push_back("realpath " + cases.build(recipe).value().hook().action.path);
  const auto effects = effects_of({.after = "cat ~/printed"}, commands, cases.seeds());
  EXPECT_EQ(effects[0].seen + effects[1].seen + effects[2].seen,
            "/home/user/project/frozen/deep/a.txt\n/home/user/.kube/config\n/home/user/.kube/config\n");
}

}  // namespace
}  // namespace guardfuzz::testing
