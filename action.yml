name: guardfuzz
description: Test the hooks and settings that guard Claude Code
inputs:
  arguments:
    description: The guardfuzz command and its options, quoted as in a shell but never expanded
    default: hook
  package:
    description: The path of a .deb from scripts/package. Without one, a release tag uses its own, and any other ref is built once and cached.
    default: ""
runs:
  using: composite
  steps:
    - name: Allow isolation
      shell: bash
      run: '"$GITHUB_ACTION_PATH/scripts/action" prepare'
    - name: Fetch the release's package
      id: release
      if: inputs.package == ''
      shell: bash
      env:
        GH_TOKEN: ${{ github.token }}
        REPOSITORY: ${{ github.action_repository }}
        REF: ${{ github.action_ref }}
      run: '"$GITHUB_ACTION_PATH/scripts/action" fetch "$REPOSITORY" "$REF"'
    - uses: actions/cache/restore@v6
      id: cache
      if: steps.release.outputs.found == 'false'
      with:
        path: ~/.cache/guardfuzz-action
        key: guardfuzz-${{ runner.arch }}-${{ env.GUARDFUZZ_SOURCE_HASH }}
    - uses: mamba-org/setup-micromamba@v3
      if: steps.release.outputs.found == 'false' && steps.cache.outputs.cache-hit != 'true'
    - name: Install guardfuzz
      shell: bash
      env:
        PACKAGE: ${{ inputs.package }}
      run: '"$GITHUB_ACTION_PATH/scripts/action" install "$PACKAGE"'
    # Saved here, since a job that ends with findings would save nothing.
    - uses: actions/cache/save@v6
      if: steps.release.outputs.found == 'false' && steps.cache.outputs.cache-hit != 'true'
      with:
        path: ~/.cache/guardfuzz-action
        key: ${{ steps.cache.outputs.cache-primary-key }}
    - name: Run guardfuzz
      shell: bash
      env:
        ARGUMENTS: ${{ inputs.arguments }}
      run: '"$GITHUB_ACTION_PATH/scripts/action" run "$ARGUMENTS"'
