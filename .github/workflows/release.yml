name: Release

on:
  push:
    tags: ["v*"]

permissions:
  contents: read

jobs:
  test:
    uses: ./.github/workflows/test.yml

  build:
    strategy:
      matrix:
        include:
          # musl, because HCP Terraform and Alpine need a static binary.
          - { platform: linux_amd64, os: ubuntu-24.04, target: x86_64-unknown-linux-musl }
          - { platform: linux_arm64, os: ubuntu-24.04-arm, target: aarch64-unknown-linux-musl }
          - { platform: darwin_amd64, os: macos-15, target: x86_64-apple-darwin }
          - { platform: darwin_arm64, os: macos-15, target: aarch64-apple-darwin }
          - { platform: windows_amd64, os: windows-2025, target: x86_64-pc-windows-msvc }
          - { platform: windows_arm64, os: windows-2025, target: aarch64-pc-windows-msvc }
    runs-on: ${{ matrix.os }}
    defaults:
      run:
        shell: bash
    env:
      TARGET: ${{ matrix.target }}
      PLATFORM: ${{ matrix.platform }}
      CC_x86_64_unknown_linux_musl: musl-gcc
      CC_aarch64_unknown_linux_musl: musl-gcc
      # Users need no Visual C++ runtime.
      CARGO_TARGET_X86_64_PC_WINDOWS_MSVC_RUSTFLAGS: -C target-feature=+crt-static
      CARGO_TARGET_AARCH64_PC_WINDOWS_MSVC_RUSTFLAGS: -C target-feature=+crt-static
    steps:
      - uses: actions/checkout@v7
      # No cache here: what is signed is built from the source alone.
      - uses: ./.github/actions/rust
      - if: runner.os == 'Linux'
        run: sudo apt-get update && sudo apt-get install -y musl-tools
      - run: rustup target add "$TARGET"
      - run: cargo build --release --locked --target "$TARGET"
      - name: Name the binary after its platform
        run: |
          binary=target/$TARGET/release/terraform-provider-trigger
          if [[ $PLATFORM == windows_* ]]; then binary+=.exe; fi
          if [[ $PLATFORM == linux_* ]]; then file "$binary" | grep -E 'static(ally|-pie) linked'; fi
          cp "$binary" "$PLATFORM"
      - uses: actions/upload-artifact@v7
        with:
          name: ${{ matrix.platform }}
          path: ${{ matrix.platform }}

  publish:
    needs: [test, build]
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/checkout@v7
      - uses: actions/download-artifact@v8
        with:
          path: binaries
          merge-multiple: true
      - id: key
        uses: crazy-max/ghaction-import-gpg@v7
        with:
          gpg_private_key: ${{ secrets.GPG_PRIVATE_KEY }}
          passphrase: ${{ secrets.GPG_PASSPHRASE }}
      - name: Pack and sign
        env:
          FINGERPRINT: ${{ steps.key.outputs.fingerprint }}
        run: |
          binaries=$(for path in binaries/*; do printf '%s=%s ' "${path##*/}" "$path"; done)
          make release DIST=dist GPG_FINGERPRINT="$FINGERPRINT" TAG="$GITHUB_REF_NAME" BINARIES="$binaries"
      - run: gh release create "$GITHUB_REF_NAME" dist/* --verify-tag --generate-notes
        env:
          GH_TOKEN: ${{ github.token }}
