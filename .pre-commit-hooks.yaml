- id: guardfuzz-lint
  name: guardfuzz lint
  description: Check the project's Claude Code settings. Needs guardfuzz on the PATH.
  entry: guardfuzz lint --project
  language: system
  files: ^\.claude/settings\.json$
