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
  # This makes the packages too.
  test:
    uses: ./.github/workflows/test.yml

  publish:
    needs: test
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
      - name: Check that the tag is the version
        run: test -f "dist/noisegate-${GITHUB_REF_NAME#v}-linux-x86_64.tar.gz"
      - name: Publish, with the changelog's section for this version
        env:
          GH_TOKEN: ${{ github.token }}
        run: |
          (cd dist && sha256sum noisegate* >SHA256SUMS)
          bash action/source-digest.sh >dist/SOURCE
          awk -v version="${GITHUB_REF_NAME#v}" '/^## / {on = $2 == version; next} on' \
            CHANGELOG.md >"$RUNNER_TEMP/notes.md"
          gh release create "$GITHUB_REF_NAME" --verify-tag --notes-file "$RUNNER_TEMP/notes.md" dist/*
