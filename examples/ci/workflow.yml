# Copy to .github/workflows/openclaw.yml, and put occ's repository and a commit of it in "uses".
name: OpenClaw config
on:
  pull_request:
  push:
    branches: [main]

permissions:
  contents: read
  security-events: write # for the last step

jobs:
  occ:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v5
      - uses: OWNER/occ@COMMIT
        with:
          config: openclaw.json
          target: openclaw
          strict: true
          expectations: expectations.json5
          sarif-file: occ.sarif
      - uses: github/codeql-action/upload-sarif@v4
        if: ${{ !cancelled() && hashFiles('occ.sarif') != '' }}
        with:
          sarif_file: occ.sarif
          category: occ
