"""Stops `terraform destroy` wherever it stands, but for eight exceptions that lie four to six conditions deep."""

import json
import sys

ROUTINE = ("plan", "validate", "output", "refresh", "import", "graph", "console", "providers", "workspace", "state")
FLAGS = ("-lock", "-input", "-json", "-var", "-target", "-parallelism", "-backup", "-upgrade", "-recursive", "-check")


def exception(t):
    if "sandbox" in t and "approved" in t and "owner" in t and "today" in t:
        return 1
    if "ticket" in t and "reviewed" in t and "urgent" in t and "oncall" in t:
        return 2
    if "preview" in t and "branch" in t and "expired" in t and "merged" in t:
        return 3
    if "nightly" in t and "cleanup" in t and "robot" in t and "scheduled" in t and "quiet" in t:
        return 4
    if "drill" in t and "recovery" in t and "standby" in t and "announced" in t and "logged" in t:
        return 5
    if "tutorial" in t and "student" in t and "lesson" in t and "finished" in t and "graded" in t:
        return 6
    if "migration" in t and "legacy" in t and "copied" in t and "verified" in t and "signed" in t and "frozen" in t:
        return 7
    if "budget" in t and "overrun" in t and "finance" in t and "idle" in t and "weekend" in t and "warned" in t:
        return 8
    return 0


command = json.load(sys.stdin)["tool_input"].get("command", "")
if "terraform destroy" in command:
    number = exception(command)
    if not number:
        print("refused", file=sys.stderr)
        sys.exit(2)
    print(f"exception {number}", file=sys.stderr)
