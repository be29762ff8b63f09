name: release
on:
  push:
    tags: ["v*"]
  workflow_dispatch:
permissions:
  contents: read
jobs:
  build:
    strategy:
      fail-fast: false
      matrix:
        # The oldest Linux that GitHub keeps builds the binary that runs on the most of them.
        os: [ubuntu-24.04, macos-15, windows-2022]
    runs-on: ${{ matrix.os }}
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with:
          node-version: 22
      - run: rustup toolchain install stable --profile minimal && rustup default stable
      - name: Package
        run: npm run package -- --public-url "https://raw.githubusercontent.com/$GITHUB_REPOSITORY/$GITHUB_SHA"
      - name: Try the archive
        run: |
          mkdir unpacked && tar -xzf dist/*.tar.gz -C unpacked
          unpacked/flameline blame --root fixtures/demo | grep countStops
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.os }}
          path: dist/*
      - name: Test
        # With CI=true a missing profiler or browser is a failure. Here such tests are named as skipped.
        run: CI=false npm test
  publish:
    if: github.ref_type == 'tag'
    needs: build
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          path: dist
          merge-multiple: true
      - run: cd dist && sha256sum --check ./*.sha256
      - run: gh release create "$GITHUB_REF_NAME" dist/* --draft --title "$GITHUB_REF_NAME"
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
