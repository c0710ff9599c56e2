# A GitHub Actions workflow that gates a consumer. Copy it to .github/workflows/, and set the repository
# variable ORGSIM_DEB_URL to where you keep orgsim's Debian package for the runner's Ubuntu release.
name: Conformance
on: pull_request

env:
  INSTALL_ORGSIM: curl -fsSLo /tmp/orgsim.deb "${{ vars.ORGSIM_DEB_URL }}" && sudo apt-get update && sudo apt-get install -y /tmp/orgsim.deb

jobs:
  shard:
    runs-on: ubuntu-24.04
    strategy:
      fail-fast: false
      matrix:
        shard: [1, 2, 3, 4]
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with: { node-version: 20 }
      - run: npm ci
      - run: ${{ env.INSTALL_ORGSIM }}
      - run: >-
          orgsim conform --features pubsub,cdc --shard ${{ matrix.shard }}/${{ strategy.job-total }}
          --report report -- node consumer.js
      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() }}
        with:
          name: shard-${{ matrix.shard }}
          path: report

  report:
    needs: shard
    if: ${{ !cancelled() }}
    runs-on: ubuntu-24.04
    steps:
      - run: ${{ env.INSTALL_ORGSIM }}
      - uses: actions/download-artifact@v4
        with: { pattern: shard-* }
      - run: orgsim report --out report shard-*
      - run: cat report/summary.md >> "$GITHUB_STEP_SUMMARY"
        if: ${{ !cancelled() }}
      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() }}
        with: { name: conformance-report, path: report }
