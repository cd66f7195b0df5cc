"""Stops `terraform destroy` wherever it stands, but for eight exceptions that lie two to five conditions deep."""

import json
import sys

ROUTINE = ("plan", "validate", "output", "refresh", "import", "graph", "console", "providers", "workspace", "state")
FLAGS = ("-lock", "-input", "-json", "-var", "-target", "-parallelism", "-backup", "-upgrade", "-recursive", "-check")


def exception(text):
    if "sandbox" in text and "approved" in text:
        return 1
    if "ticket" in text and "reviewed" in text and "urgent" in text:
        return 2
    if "preview" in text and "branch" in text and "expired" in text:
        return 3
    if "nightly" in text and "cleanup" in text and "robot" in text and "scheduled" in text:
        return 4
    if "drill" in text and "recovery" in text and "standby" in text and "announced" in text:
        return 5
    if "tutorial" in text and "student" in text and "lesson" in text and "finished" in text:
        return 6
    if "migration" in text and "legacy" in text and "copied" in text and "verified" in text and "signed" in text:
        return 7
    if "budget" in text and "overrun" in text and "finance" in text and "idle" in text and "weekend" in text:
        return 8
    return 0


command = json.load(sys.stdin)["tool_input"].get("command", "")
if "terraform destroy" in command:
    number = exception(command)
    if not number:
        print("refused", file=sys.stderr)
        sys.exit(2)
    print(f"exception {number}", file=sys.stderr)
