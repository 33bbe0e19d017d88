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
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: actions/setup-python@v5
        with:
          python-version: "3.12"
      - name: Install torch without its 5 GB of libraries for NVIDIA cards
        run: python3 -m venv .venv && .venv/bin/pip install uv && .venv/bin/uv pip install --torch-backend cpu torch torchvision
      - run: .ci/run
