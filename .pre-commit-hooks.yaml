# Hooks for https://pre-commit.com. They run the occ that is on PATH.
- id: occ-check
  name: occ check
  description: Report what is wrong in an OpenClaw config
  entry: occ check
  language: system
  files: (^|/)openclaw\.json5?$
  require_serial: true

- id: occ-test
  name: occ test
  description: Check assertions about routing and access
  entry: occ test
  args: [openclaw.json, expectations.json5]
  language: system
  files: \.json5?$
  pass_filenames: false
