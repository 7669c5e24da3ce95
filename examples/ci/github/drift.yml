# Fails when a router differs from the default branch, or cannot be reached, and offers the hand edits as a pull request.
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

  pull:
    needs: drift
    if: failure()
    runs-on: self-hosted
    environment: routers-read
    steps:
      # A pull request that is opened with the workflow's own token would start no plan.
      - uses: actions/checkout@v5
        with:
          token: ${{ secrets.PULL_TOKEN }}
      - name: Write the hand edits into the files
        env:
          FLEET_USER: ${{ secrets.FLEET_USER }}
          FLEET_PASS: ${{ secrets.FLEET_PASS }}
        # A router that is down does not hold back the others. pull.md names it.
        run: mikromcp pull --config routers.yaml --all --yes --format markdown > pull.md || cat pull.md
      - name: Push them to a branch
        run: |
          git add state
          if ! git diff --cached --quiet; then
            git switch -C hand-edits
            git -c user.name=mikromcp -c user.email=mikromcp@example.com commit -m "Keep hand edits"
            git push --force origin hand-edits
          fi
      - name: Open a pull request, or bring last night's up to date
        env:
          GH_TOKEN: ${{ secrets.PULL_TOKEN }}
        run: |
          if [ "$(git branch --show-current)" = hand-edits ]; then
            gh pr create --head hand-edits --title "Keep hand edits" --body-file pull.md ||
              gh pr edit hand-edits --body-file pull.md
          fi
