# Fails when a router differs from the default branch, or cannot be reached.
name: drift

on:
  schedule:
    - cron: "17 3 * * *"
  workflow_dispatch:

permissions: {}

jobs:
  drift:
    runs-on: self-hosted
    environment: routers-read
    permissions:
      contents: read
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - name: Compare
        env:
          FLEET_USER: ${{ secrets.FLEET_USER }}
          FLEET_PASS: ${{ secrets.FLEET_PASS }}
        run: mikromcp drift --config routers.yaml --all --format markdown >> "$GITHUB_STEP_SUMMARY"
