- id: guardfuzz-lint
  name: guardfuzz lint
  description: Check the project's Claude Code settings.
  entry: scripts/pre-commit lint --project
  language: script
  files: ^\.claude/settings\.json$
