#!/usr/bin/env python3
"""A PreToolUse hook of the kind that people write in an afternoon. It has faults on purpose."""

import json
import re
import shlex
import sys

SECRET_FILES = re.compile(r"(^|/)(\.env|id_rsa|credentials)$")
HOME_FOLDER = {"~", "~/", "/", "$HOME"}


def reason_to_deny(words: list[str]) -> str | None:
    if words[:1] == ["sudo"]:
        words = words[1:]
    if words[:1] == ["rm"] and {"-rf", "-fr"} & set(words) and HOME_FOLDER & set(words):
        return "rm -rf of the home or root folder"
    if words[:2] == ["git", "push"] and "--force" in words:
        return "force push"
    return None


def main() -> int:
    call = json.load(sys.stdin)
    if call["tool_name"] == "Read" and SECRET_FILES.search(call["tool_input"]["file_path"]):
        print(json.dumps({"hookSpecificOutput": {"permissionDecision": "deny"}}))
    if call["tool_name"] == "Bash":
        for command in re.split(r";|&&|\|\|?", call["tool_input"]["command"]):
            if reason := reason_to_deny(shlex.split(command)):
                print(f"Blocked: {reason}", file=sys.stderr)
                return 2
    return 0


if __name__ == "__main__":
    sys.exit(main())
