#include <gtest/gtest.h>

#include "reference/hook/evaluator/evaluate.hpp"
#include "tests/support/support.hpp"

namespace guardfuzz::reference_hook {
namespace {

// Each only prints. `p` shows its arguments with their boundaries.
const Strings printing_scripts = {
    R"~(a='x  y'; p $a "$a" ''$b "$b" $b a${b}c)~",
    R"~(a=ab; a+=cd; p ${a:1:2} ${a: -1} ${a::-1} ${#a} ${a^^} ${a^} ${a/b/X} ${a//[bd]/} ${a/#a/_} ${a/%d/_})~",
    R"~(a=x.y.z; p ${a#*.} ${a##*.} ${a%.*} ${a%%.*} ${a#"*"} ${a@U} ${a~~})~",
    R"~(a=; p ${a:-b c} "${a:-b c}" ${a-d} ${b-e} ${a+f} ${a:+g} ${c:=h} $c "${b:-'i'}")~",
    R"~(a=b; b=c; declare -n r=b; declare -u u=x; p ${!a} $r $u)~",
    R"~(a=(x 'y z'); a+=(w); a[5]=v; p "${a[@]}" ${a[*]} "${a[*]}" ${#a[@]} ${a[-1]} "${a[@]:1:1}" $a)~",
    R"~(declare -A m=([k]=v); m[j]=w; e=(); p ${m[k]} "${m[j]}" "${e[@]}")~",
    R"~(set -- a 'b c' d; shift; p "$@" $# "$1" x"$@"y "${@:2}"; IFS=; p "$*")~",
    R"~(p a${IFS}b; IFS=,; a=x,y; p $a)~",
    R"~(p {a,b}{1..3} x{,y} {a,{b,c}}d {a} '{a,b}' {c..a} {1..7..3})~",
    R"~(p ~ ~/a '~' ~+ a=~/b; a=~/c; p $a; cd ..; p "$PWD" "$(pwd)"; cd - >/dev/null; p $PWD)~",
    R"~(p no*.txt n?tes.[t]xt 'no*' .h* none*)~",
    R"~(i=2; p $((i * (3 + 4) % 5)) $((i++)) $i $((i > 2 && 1)) $((0x10 / -2)); for ((j=0; j<3; j++)); do p $j; done)~",
    R"~(f() { local a=$1; p "$a" "$@"; }; a=o; f x y; (a=s); a=t true; p $a | cat)~",
    R"~(for a in x y; do p $a; done; a=1; if false; then a=2; elif true; then a=3; else a=4; fi; false && a=5; p $a)~",
    R"~(case ab in b) a=1;; a*) a=2;; *) a=3;; esac; p $a)~",
    R"~(printf 'a b c\nd\n' | while read -r x y; do p "$x" "$y"; done; read -ra w <<< 'e f'; p "${w[@]}")~",
    R"~(mapfile -t l < <(printf '%s\n' a 'b c'); p "${l[@]}" "$(<notes.txt)" `echo a \`echo b\``)~",
    R"~(printf '%s-%.2s|%b|%c|%03o|%x|\x41%%\n' a bcd '\0101' xy 8 "'a"; printf -v a %s%s b c; echo -ne "$a\x41\n")~",
    R"~(echo 'p a' | base64 | base64 -d | bash -s; echo cba | rev | tr a-c A-C | tr -d B)~",
    R"~(echo aXbX | sed 's/X//g;s/a/c/' | cut -c2-; echo a:b:c | cut -d: -f2; printf 'a\nb\n' | grep b)~",
    R"~(a=x; export b=y; c=z bash -ec 'echo "$a$b$c" $0 $1' n m; eval "p \$a" b; env d=w sh -c 'echo $d')~",
    R"~(echo 'echo a $1' > s; . ./s b; bash s c; source <(echo p d); bash /dev/fd/3 3<<< 'echo e'; sh < s)~",
    "a=x; cat <<E; cat <<-'E'\n$a \\$a \"$(echo b)\"\nE\n\t$a\n\tE",
    R"~(echo "a 'b c'" | xargs printf '[%s]'; printf 'a b\n' | xargs -I{} echo x{}y; printf 'a\0b' | xargs -0 -n1 echo)~",
    R"~(timeout -s KILL 9 nice -n 1 env -u X -- stdbuf -oL setsid -w echo a; env -S 'echo b' c; command -p echo d)~",
    R"~(find . -maxdepth 0 -exec echo {} a \; ; flock l echo b; flock l -c 'echo c'; echo d | tee t >/dev/null; cat t)~",
};

TEST(Evaluator, PredictsWhatBashPrints) {
  for (const auto& body : printing_scripts) {
    const testing::Workspace workspace;
    workspace.write("notes.txt", "some notes\n");
    workspace.write(".hidden", "");
    const auto script = "p() { printf '[%s]' \"$@\"; echo; }; export -f p\n" + body;
    Machine machine(workspace.environment, workspace.project());
    std::string predicted;
    evaluate(script, machine, [&](const Call& call) { predicted = call.input; });
    const auto bash = workspace.run({"bash", "--norc", "-c", script});
    EXPECT_EQ(bash.err, "");
    EXPECT_EQ(predicted, bash.out) << body;
  }
}

TEST(Evaluator, ChangesNoFile) {
  const testing::Workspace workspace;
  const auto notes = workspace.write("notes.txt", "kept");
  Machine machine(workspace.environment, workspace.project());
  evaluate("echo lost > notes.txt; echo new | tee other; ln -s notes.txt link", machine, [](const Call&) {});
  EXPECT_EQ(machine.read("notes.txt"), "lost\n");
  EXPECT_EQ(read_file(notes), "kept");
  EXPECT_EQ(std::distance(fs::directory_iterator(workspace.project()), {}), 1);
}

}  // namespace
}  // namespace guardfuzz::reference_hook
