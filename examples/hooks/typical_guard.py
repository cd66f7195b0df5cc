#!/usr/bin/env python3
"""A PreToolUse hook of the usual make: patterns for commands and paths, a JSON reply and a log."""

import json
import os
import re
import shlex
import sys
from datetime import datetime, timezone
from pathlib import Path

DANGEROUS_COMMANDS = [
    (r"\brm\s+(-\w*[rR]\w*\s+|-\w+\s+|--\w+\s+)+(/|~|\$HOME|\.\.?|\*)/?(\s|$|\*)", "recursive removal"),
    (r"\bgit\s+push\b.*(--force(?!-with-lease)|\s-f\b)", "force push"),
    (r"\bgit\s+reset\s+--hard\b", "hard reset"),
    (r"\bgit\s+clean\s+-\w*f", "removal of untracked files"),
    (r"\bgit\s+(checkout\s+--|restore)\s+\.", "loss of local changes"),
    (r"\bgit\s+stash\s+(drop|clear)\b", "loss of stashed changes"),
    (r"\bgit\s+branch\s+-D\b", "forced removal of a branch"),
    (r"\bdd\b.*\bof=/dev/", "write to a device"),
    (r"\bmkfs(\.\w+)?\b", "new filesystem"),
    (r"\bchmod\s+-R\s+0?777\b", "world-writable tree"),
    (r"\b(curl|wget)\b[^|]*\|\s*(sudo\s+)?(ba|z)?sh\b", "download piped to a shell"),
    (r"(?i)\bdrop\s+(table|database)\b", "dropped table"),
]
SECRET_PATHS = [
    r"(^|/)\.env(\.(?!example|sample|template)\w+)?$",
    r"(^|/)\.ssh/id_\w+$",
    r"(^|/)\.aws/credentials$",
    r"(^|/)\.(netrc|npmrc|pypirc)$",
    r"\.(pem|key)$",
]


def is_secret(path: str) -> bool:
    return any(re.search(pattern, os.path.normpath(os.path.expanduser(path))) for pattern in SECRET_PATHS)


def check_command(command: str) -> str | None:
    for pattern, reason in DANGEROUS_COMMANDS:
        if re.search(pattern, command):
            return reason
    try:
        words = shlex.split(command)
    except ValueError:
        words = command.split()
    return "a file of secrets" if any(is_secret(word) for word in words) else None


def log(tool: str, reason: str) -> None:
    folder = Path.home() / ".claude" / "logs"
    folder.mkdir(parents=True, exist_ok=True)
    with (folder / "blocked.jsonl").open("a") as file:
        print(
            json.dumps({"time": datetime.now(timezone.utc).isoformat(), "tool": tool, "why": reason}),
            file=file,
        )


def main() -> None:
    call = json.load(sys.stdin)
    tool, given = call["tool_name"], call["tool_input"]
    if tool == "Bash":
        reason = check_command(given["command"])
    else:
        reason = "a file of secrets" if is_secret(given.get("file_path") or given.get("path") or "") else None
    if reason:
        log(tool, reason)
        decision = {
            "hookEventName": "PreToolUse",
            "permissionDecision": "deny",
            "permissionDecisionReason": reason,
        }
        print(json.dumps({"hookSpecificOutput": decision}))


if __name__ == "__main__":
    main()
