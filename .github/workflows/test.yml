name: test

on:
  pull_request:
  push:
    branches: [main]
  workflow_call:

permissions:
  contents: read

jobs:
  test:
    runs-on: ubuntu-24.04
    timeout-minutes: 120
    steps:
      - uses: actions/checkout@v4
      - uses: actions/cache@v4
        with:
          path: |
            ~/.cache/ccache
            ~/.cache/gfxstack-dev/tidy
          key: test-${{ github.sha }}
          restore-keys: test-
      - run: scripts/test
      - run: echo "$PWD/build/release" >>"$GITHUB_PATH"
      - run: gfxstack render examples/saxpy >Containerfile
      - uses: ./
        with:
          recipes: Containerfile
          fail-on: warning
          upload: "false"
