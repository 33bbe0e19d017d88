name: Tests

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

concurrency:
  group: tests-${{ github.ref }}
  cancel-in-progress: true

jobs:
  test:
    runs-on: ubuntu-latest
    # .ci/run installs Debian's browsers, as root. The offline test and WebKit's sandbox need namespaces.
    container:
      image: python:3.12-bookworm
      options: --init --privileged
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - name: Install Java, for the test of METEOR
        run: apt-get update -qq && apt-get install -y -qq --no-install-recommends default-jre-headless
      - name: Install torch without its 5 GB of libraries for NVIDIA cards
        run: python3 -m venv .venv && .venv/bin/pip install uv && .venv/bin/uv pip install --torch-backend cpu torch torchvision
      - run: .ci/run
