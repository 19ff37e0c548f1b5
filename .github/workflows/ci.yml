name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: true

jobs:
  test:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, macos-latest, windows-latest]
        python: ["3.11", "3.13"]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 45
    steps:
      - name: Keep the line ends of the stored runs, which are checked by their hashes
        run: git config --global core.autocrlf false
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: astral-sh/setup-uv@v6
        with:
          python-version: ${{ matrix.python }}

      - if: runner.os != 'Windows'
        run: .ci/run

      - if: runner.os == 'Windows'
        name: Install Pango
        run: C:\msys64\usr\bin\bash -lc 'pacman -Sy --noconfirm mingw-w64-x86_64-pango'
      - if: runner.os == 'Windows'
        run: uv run pytest -n 2 --dist loadgroup
        env:
          WEASYPRINT_DLL_DIRECTORIES: C:\msys64\mingw64\bin

  lowest-versions:
    runs-on: ubuntu-latest
    timeout-minutes: 20
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: astral-sh/setup-uv@v6
      - run: make lowest
