# Attaches the packages to the release of a tag, where the Action looks for them.
name: release
on:
  push:
    tags: ["v*"]
permissions:
  contents: write
jobs:
  packages:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - uses: mamba-org/setup-micromamba@v3
      - run: scripts/toolchain >>"$GITHUB_PATH" && scripts/action prepare
      - run: scripts/setup ci && scripts/peers && scripts/check-install && scripts/package
      - run: gh release create "$GITHUB_REF_NAME" --notes-file CHANGELOG.md build/package/guardfuzz?*
        env:
          GH_TOKEN: ${{ github.token }}
