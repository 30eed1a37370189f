name: release
on:
  push:
    tags: ["v*"]
permissions:
  contents: read
defaults:
  run: {shell: bash}
jobs:
  build:
    strategy:
      matrix:
        include:
          - {os: ubuntu-24.04, target: x86_64-unknown-linux-musl}
          - {os: ubuntu-24.04-arm, target: aarch64-unknown-linux-musl}
          - {os: macos-15-intel, target: x86_64-apple-darwin}
          - {os: macos-latest, target: aarch64-apple-darwin}
          - {os: windows-latest, target: x86_64-pc-windows-msvc, suffix: .exe}
    runs-on: ${{ matrix.os }}
    env:
      TARGET: ${{ matrix.target }}
      BUILT: target/${{ matrix.target }}/release
      SUFFIX: ${{ matrix.suffix }}
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with: {python-version: "3.12"}
      - name: The tag must be the crate's version
        run: grep -q "^version = \"${GITHUB_REF_NAME#v}\"" Cargo.toml
      - run: rustup target add "$TARGET" && pip install "maturin>=1.9,<2"
      - name: Link statically, at a fixed address
        if: runner.os == 'Linux'
        run: |
          sudo apt-get update && sudo apt-get install -y musl-tools
          printf '%s\n' CC=musl-gcc RUSTFLAGS=-Crelocation-model=static >> "$GITHUB_ENV"
      - name: Learn where the time goes
        if: runner.os != 'Windows'
        run: |
          rustup component add llvm-tools && pip install pyyaml
          packaging/profile "$TARGET" "$RUNNER_TEMP/validate.profdata"
          echo "RUSTFLAGS=${RUSTFLAGS:-} -Cprofile-use=$RUNNER_TEMP/validate.profdata" >> "$GITHUB_ENV"
      - name: Build a static wheel, which runs with any C library
        if: runner.os == 'Linux'
        run: |
          maturin build --release --target "$TARGET" --out dist --compatibility manylinux2014 musllinux_1_1
          file "$BUILT/validate" | grep -E 'static(ally|-pie) linked'
      - name: Build the wheel
        if: runner.os != 'Linux'
        run: maturin build --release --target "$TARGET" --out dist
      - name: Pack the same binary as an archive and for npm
        run: |
          packaging/archive "$TARGET" "$BUILT" dist
          node packaging/npm/pack.js dist "$TARGET" "$BUILT/validate$SUFFIX"
      - name: Install the wheel, and expect the sample's findings
        run: |
          pip install --no-index dist/*.whl
          status=0 && kube-validate testdata/web.yaml || status=$?
          test "$status" = 1
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.target }}
          path: dist
  release:
    needs: build
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/checkout@v4
      - uses: actions/download-artifact@v4
        with: {merge-multiple: true, path: dist}
      - env:
          GH_TOKEN: ${{ github.token }}
        run: |
          node packaging/npm/pack.js dist
          packaging/install --digest > dist/SOURCE_DIGEST
          (cd dist && sha256sum -- *) > SHA256SUMS
          gh release create "$GITHUB_REF_NAME" --generate-notes dist/* SHA256SUMS
  # It needs this workflow to be each package's trusted publisher.
  publish:
    needs: release
    if: vars.PUBLISH_PACKAGES == 'true'
    runs-on: ubuntu-latest
    environment: packages
    permissions:
      contents: read
      id-token: write
    steps:
      - uses: actions/setup-node@v4
        with: {node-version: 24}
      - env:
          GH_TOKEN: ${{ github.token }}
        run: |
          gh release download "$GITHUB_REF_NAME" --repo "$GITHUB_REPOSITORY" --pattern '*.whl' --dir dist
          gh release download "$GITHUB_REF_NAME" --repo "$GITHUB_REPOSITORY" --pattern '*.tgz' --dir npm
      - uses: pypa/gh-action-pypi-publish@release/v1
      - name: Publish the binaries before the launcher that depends on them
        run: for package in ./npm/kube-validate-[a-z]*.tgz ./npm/kube-validate-[0-9]*.tgz; do npm publish "$package"; done
