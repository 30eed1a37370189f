name: kube-validate
description: The Kubernetes API server's verdict on your manifests, as annotations on the pull request
branding: {icon: check-circle, color: blue}
inputs:
  paths:
    description: Files and folders to check, one a line
    default: .
  kubernetes-version:
    description: The versions to check against, separated by commas
    default: ""
  arguments:
    description: Further arguments, one a line
    default: ""
runs:
  using: composite
  steps:
    - id: source
      shell: bash
      run: |
        cd "$GITHUB_ACTION_PATH"
        echo "digest=$(find Cargo.* build.rs cmd specs src -type f | sort | xargs cat | git hash-object --stdin)" >> "$GITHUB_OUTPUT"
    - id: cache
      uses: actions/cache@v4
      with:
        path: ${{ runner.temp }}/kube-validate
        key: kube-validate-${{ runner.os }}-${{ runner.arch }}-${{ steps.source.outputs.digest }}
    - if: steps.cache.outputs.cache-hit != 'true'
      shell: bash
      run: cargo install --locked --path "$GITHUB_ACTION_PATH" --root "$RUNNER_TEMP/kube-validate"
    - shell: bash
      # Inputs pass through the environment, so that they are never read as shell code.
      env:
        PATHS: ${{ inputs.paths }}
        VERSION: ${{ inputs.kubernetes-version }}
        ARGUMENTS: ${{ inputs.arguments }}
      run: |
        arguments=(--output github)
        if [ -n "$VERSION" ]; then arguments+=("--kubernetes-version=$VERSION"); fi
        while IFS= read -r line; do if [ -n "$line" ]; then arguments+=("$line"); fi; done <<< "$ARGUMENTS"
        while IFS= read -r line; do if [ -n "$line" ]; then arguments+=("--filename=$line"); fi; done <<< "$PATHS"
        "$RUNNER_TEMP/kube-validate/bin/validate" "${arguments[@]}"
