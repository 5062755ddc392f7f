name: Wheels

on:
  push:
    tags: ["v*"]
  pull_request:
    paths: [pyproject.toml, python/binding/Cargo.toml, .github/workflows/wheels.yml]
  workflow_dispatch:

permissions:
  contents: read

jobs:
  wheel:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, ubuntu-24.04-arm, macos-latest, macos-15-intel, windows-latest]
    runs-on: ${{ matrix.os }}
    defaults:
      run:
        shell: bash
    steps:
      # The tests compare files byte for byte.
      - run: git config --global core.autocrlf false
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.10"
      - uses: PyO3/maturin-action@v1
        with:
          args: --release --locked --out dist
          manylinux: "2014"
          rust-toolchain: stable

      - name: Test on the oldest Python, with NumPy 1
        run: |
          python -m pip install --upgrade pip
          python -m pip install dist/*.whl "numpy<2" --group test
          pytest
      - uses: actions/setup-python@v5
        with:
          python-version: "3.x"
      - name: Test on the newest Python and NumPy
        run: |
          python -m pip install dist/*.whl --group test
          pytest
          softshade check scenes --golden golden

      - uses: actions/upload-artifact@v4
        with:
          name: wheel-${{ matrix.os }}
          path: dist

  sdist:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.x"
      - run: rustup update --no-self-update stable
      - run: pipx run maturin sdist --out dist
      - run: python -m pip install dist/*.tar.gz --group test
      - run: pytest
      - uses: actions/upload-artifact@v4
        with:
          name: sdist
          path: dist
