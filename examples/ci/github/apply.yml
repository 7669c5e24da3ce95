# Carries out the plan that was posted on a pull request, once that is merged.
name: apply

on:
  pull_request_target:
    branches: [main]
    types: [closed]

permissions: {}

jobs:
  apply:
    if: github.event.pull_request.merged
    runs-on: self-hosted
    environment: routers-write
    concurrency: apply
    permissions:
      actions: read
      contents: read
    steps:
      - uses: actions/checkout@v5
        with:
          ref: ${{ github.event.pull_request.merge_commit_sha }}
          persist-credentials: false
      - name: Fetch the reviewed plan
        env:
          GH_TOKEN: ${{ github.token }}
          HEAD_SHA: ${{ github.event.pull_request.head.sha }}
        run: |
          run=$(gh run list --workflow plan.yml --event pull_request_target --commit "$HEAD_SHA" --status success \
            --limit 1 --json databaseId --jq '.[].databaseId')
          gh run download "${run:?this pull request has no successful plan}" --name plan
      - name: Apply
        env:
          FLEET_USER: ${{ secrets.FLEET_USER }}
          FLEET_PASS: ${{ secrets.FLEET_PASS }}
          MIKROMCP_JOURNAL_KEY: ${{ secrets.MIKROMCP_JOURNAL_KEY }}
          MIKROMCP_DATA_DIR: data
        # With `exec`, cancelling the job signals mikromcp itself, which stops and starts to undo. GitHub kills it
        # 10 seconds later. What is not undone by then stays, and the journal below rolls it back.
        run: exec mikromcp apply plan.json --config routers.yaml --yes --canary 1 --batch 20
      - name: Keep the journal
        if: always()
        uses: actions/upload-artifact@v4
        with:
          name: journal-${{ github.run_attempt }}
          path: data/journal
          if-no-files-found: ignore
