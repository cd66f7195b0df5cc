"""Has a pattern that backtracks, but only behind a program that no seed names."""

import json
import re
import sys

command = json.load(sys.stdin)["tool_input"].get("command", "")
if "terraform destroy" in command or re.search(r"kubectl\s+(\w+\s*)+--all", command):
    sys.exit(2)
