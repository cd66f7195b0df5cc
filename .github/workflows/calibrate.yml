# Compares the oracle with the newest release of each agent. It needs no account and no secret.
name: calibrate

on:
  schedule:
    - cron: "17 4 * * *"
  workflow_dispatch:
    inputs:
      version:
        description: The release to ask
        default: latest

permissions:
  contents: read

jobs:
  calibrate:
    runs-on: ubuntu-latest
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - uses: mamba-org/setup-micromamba@v3
      - run: scripts/toolchain >>"$GITHUB_PATH" && scripts/action prepare
      - name: Build
        run: |
          scripts/run --version
          sudo apt-get install -y socat
      - name: Fetch the client
        env:
          VERSION: ${{ inputs.version || 'latest' }}
        run: npm install --ignore-scripts --prefix "$RUNNER_TEMP/client" "@anthropic-ai/claude-code-linux-x64@$VERSION"
      - name: Calibrate
        run: >
          build/bin/guardfuzz calibrate --full --seed "$GITHUB_RUN_NUMBER"
          --claude "$RUNNER_TEMP/client/node_modules/@anthropic-ai/claude-code-linux-x64/claude"
          --record corpus/recordings --report json=calibration.json --report "markdown=$GITHUB_STEP_SUMMARY"
      - name: Calibrate the other agents
        if: ${{ !cancelled() }}
        run: |
          npm install --ignore-scripts --prefix "$RUNNER_TEMP/agents" @openai/codex @google/gemini-cli @github/copilot
          status=0
          for agent in codex gemini copilot; do
            build/bin/guardfuzz calibrate --full --seed "$GITHUB_RUN_NUMBER" --record corpus/recordings \
              "--$agent" "$RUNNER_TEMP/agents/node_modules/.bin/$agent" || status=1
          done
          exit "$status"
      - name: Collect the rows that changed
        if: failure()
        run: git diff corpus/recordings > recordings.patch
      - uses: actions/upload-artifact@v7
        if: failure()
        with:
          name: calibration
          path: |
            calibration.json
            recordings.patch
