# Copy to .github/workflows/guardfuzz.yml. Replace OWNER by the account that hosts your copy of guardfuzz.
name: guardfuzz
on: [push, pull_request]
permissions:
  contents: read
jobs:
  hooks:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v7
      - uses: OWNER/guardfuzz@main
        with:
          arguments: hook
