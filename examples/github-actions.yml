# Copy this to .github/workflows/ in a repository that has scanbench at its root.
name: kernels

on:
  pull_request:

permissions:
  contents: read

jobs:
  # Needs no GPU: the kernels run on the CPU through PoCL, and under Oclgrind.
  correctness:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v4
      - run: scripts/test.sh
      - name: Look for faults in a kernel of your own
        run: build/bench-run check --kernel tests/kernels/good-step-scan.cl

  # Times both commits on one machine. A self-hosted runner runs the code of a pull request, so this leaves
  # out those from forks.
  regression-gate:
    if: github.event.pull_request.head.repo.full_name == github.repository
    runs-on: [self-hosted, linux]
    concurrency: the-gpu
    steps:
      - uses: actions/checkout@v4
        with:
          ref: ${{ github.event.pull_request.base.sha }}
          path: before
      - uses: actions/checkout@v4
        with:
          path: after
      - name: Build both
        run: before/scripts/build.sh && after/scripts/build.sh
      - name: Sweep both
        # A case that fails is a row, for compare to judge.
        run: |
          before/build/bench-run --force -o before.csv || test $? = 1
          after/build/bench-run --force -o after.csv || test $? = 1
      - name: Fail on a slowdown, or a case that is wrong or has lost its time
        # It also fails if most cases are too noisy to judge. On a shared CPU, use 50% and --allow-unclear.
        run: |
          after/build/bench-run compare before.csv after.csv --fail-slower 5% --fail-missing \
            --format markdown >>"$GITHUB_STEP_SUMMARY"
      - if: always()
        uses: actions/upload-artifact@v4
        with:
          name: sweeps
          path: "*.csv"
