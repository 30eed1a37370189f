name: kube-validate
description: Whether your manifests, overlays and charts will deploy, as annotations on the pull request
branding: {icon: check-circle, color: blue}
inputs:
  paths:
    description: Files and folders to check, one a line
    default: .
  kubernetes-version:
    description: The versions to check against, separated by commas
    default: ""
  only-new:
    description: In a pull request, check it as an update of its base, and fail only on the findings that it brings
    default: "false"
  arguments:
    description: Further arguments, one a line
    default: ""
runs:
  using: composite
  steps:
    - id: source
      shell: bash
      run: echo "digest=$("$GITHUB_ACTION_PATH/packaging/install" --digest)" >> "$GITHUB_OUTPUT"
    - id: cache
      uses: actions/cache@v4
      with:
        path: ${{ runner.temp }}/kube-validate
        key: kube-validate-${{ runner.os }}-${{ runner.arch }}-${{ steps.source.outputs.digest }}
    - if: steps.cache.outputs.cache-hit != 'true'
      shell: bash
      env:
        REPOSITORY: ${{ github.server_url }}/${{ github.action_repository }}
      run: |
        "$GITHUB_ACTION_PATH/packaging/install" "$RUNNER_TEMP/kube-validate" "$REPOSITORY"
    - shell: bash
      # Inputs pass through the environment, so that they are never read as shell code.
      env:
        PATHS: ${{ inputs.paths }}
        VERSION: ${{ inputs.kubernetes-version }}
        ARGUMENTS: ${{ inputs.arguments }}
        BASE: ${{ inputs.only-new == 'true' && github.event.pull_request.base.sha || '' }}
      run: |
        arguments=(--output github)
        if [ -n "$VERSION" ]; then arguments+=("--kubernetes-version=$VERSION"); fi
        if [ -n "${BASE:-}" ]; then
          # The usual checkout has one commit, and so no merge base.
          if [ "$(git rev-parse --is-shallow-repository)" = true ]; then
            git fetch --quiet --no-tags --unshallow origin "$BASE" "$(git rev-parse HEAD)"
          fi
          arguments+=("--against=$BASE" --only-new)
        fi
        while IFS= read -r line; do if [ -n "$line" ]; then arguments+=("$line"); fi; done <<< "$ARGUMENTS"
        while IFS= read -r line; do if [ -n "$line" ]; then arguments+=("--filename=$line"); fi; done <<< "$PATHS"
        "$RUNNER_TEMP/kube-validate/bin/validate" "${arguments[@]}"
