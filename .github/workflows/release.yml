name: Release
on:
  push:
    tags: ["v*"]
permissions:
  contents: read

jobs:
  manuals:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v7
      - run: cargo test --workspace --locked
      - name: Check that the tag is the version
        run: test "$(target/debug/git-rework --version)" = "git-rework ${GITHUB_REF_NAME#v}"
      - run: scripts/write_manuals.sh target/debug/git-rework
      - uses: actions/upload-artifact@v7
        with:
          name: manuals
          path: git-rework.data

  build:
    needs: manuals
    strategy:
      matrix:
        include:
          - { os: ubuntu-latest, target: x86_64-unknown-linux-gnu }
          - { os: ubuntu-24.04-arm, target: aarch64-unknown-linux-gnu }
          - { os: macos-latest, target: aarch64-apple-darwin }
          - { os: macos-latest, target: x86_64-apple-darwin }
          - { os: windows-latest, target: x86_64-pc-windows-msvc }
    runs-on: ${{ matrix.os }}
    steps:
      - uses: actions/checkout@v7
      - uses: actions/download-artifact@v8
        with:
          name: manuals
          path: git-rework.data
      - uses: PyO3/maturin-action@v1
        with:
          target: ${{ matrix.target }}
          manylinux: "2_28"
          args: --release --locked --out wheels
      - name: Pack the same binary as an archive
        shell: bash
        env:
          TARGET: ${{ matrix.target }}
        run: |
          name="git-rework-$GITHUB_REF_NAME-$TARGET"
          mkdir -p "$name/bin" archives
          cp -r README.md LICENSE-* git-rework.data/data/share "$name"
          if [ "$RUNNER_OS" = Windows ]; then
            cp "target/$TARGET/release/git-rework.exe" "$name/bin"
            7z a "archives/$name.zip" "$name"
          else
            cp "target/$TARGET/release/git-rework" "$name/bin"
            tar czf "archives/$name.tar.gz" "$name"
          fi
      - uses: actions/upload-artifact@v7
        with:
          name: build-${{ matrix.target }}
          path: |
            archives
            wheels

  publish:
    needs: build
    runs-on: ubuntu-latest
    environment: release
    permissions:
      contents: write
      id-token: write
    steps:
      - uses: actions/checkout@v7
      - name: Publish the crates
        run: cargo publish --workspace --locked
        env:
          CARGO_REGISTRY_TOKEN: ${{ secrets.CARGO_REGISTRY_TOKEN }}
      - uses: actions/download-artifact@v8
        with:
          pattern: build-*
          merge-multiple: true
      - uses: pypa/gh-action-pypi-publish@release/v1
        with:
          packages-dir: wheels
      - name: Publish the archives
        env:
          GH_TOKEN: ${{ github.token }}
        run: |
          cd archives
          sha256sum git-rework-* > SHA256SUMS
          gh release create "$GITHUB_REF_NAME" --verify-tag --generate-notes ./*
