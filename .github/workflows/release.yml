# A tag vX.Y.Z publishes the packages, under the names that action/install.sh downloads.
name: release

on:
  push:
    tags: ['v*']

permissions:
  contents: read

concurrency:
  group: release-${{ github.ref }}

jobs:
  test:
    uses: ./.github/workflows/test.yml

  package:
    strategy:
      matrix:
        runner: [ubuntu-24.04, ubuntu-24.04-arm]
    runs-on: ${{ matrix.runner }}
    # The oldest system supported, so that the packages run on the newer ones.
    container: debian:12
    timeout-minutes: 45
    steps:
      - run: apt-get update && apt-get install -y ca-certificates git
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - run: ./dev package
      - name: Check that the tag is the version
        run: test -f "dist/noisegate-${GITHUB_REF_NAME#v}-linux-$(uname -m).tar.gz"
      - uses: actions/upload-artifact@v7
        with:
          name: packages-${{ matrix.runner }}
          path: |
            dist/*.tar.gz
            dist/*.deb

  publish:
    needs: [test, package]
    runs-on: ubuntu-24.04
    timeout-minutes: 10
    permissions:
      contents: write
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - uses: actions/download-artifact@v8
        with:
          pattern: packages-*
          merge-multiple: true
          path: dist
      - name: Publish, with the changelog's section for this version
        env:
          GH_TOKEN: ${{ github.token }}
        run: |
          (cd dist && sha256sum noisegate* >SHA256SUMS)
          awk -v version="${GITHUB_REF_NAME#v}" '/^## / {on = $2 == version; next} on' \
            CHANGELOG.md >"$RUNNER_TEMP/notes.md"
          gh release create "$GITHUB_REF_NAME" --verify-tag --notes-file "$RUNNER_TEMP/notes.md" dist/*
