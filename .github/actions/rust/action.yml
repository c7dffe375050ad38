name: Rust
description: Selects the one toolchain that lints, tests and releases.

# It is not in rust-toolchain.toml, so that a user's `make install` works with the Rust they have.
runs:
  using: composite
  steps:
    - shell: bash
      env:
        VERSION: 1.95.0
      run: |
        rustup toolchain install "$VERSION" --profile minimal --component clippy,rustfmt
        echo "RUSTUP_TOOLCHAIN=$VERSION" >>"$GITHUB_ENV"
