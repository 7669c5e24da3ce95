# Plans a pull request, and posts the plan on it.
#
# `pull_request_target` runs this file and routers.yaml as the default branch has them, so a pull request can neither
# change the commands nor send the credentials elsewhere. Only its `state` folder is taken, as data.
name: plan

on:
  pull_request_target:
    branches: [main]

permissions: {}

concurrency:
  group: plan-${{ github.event.pull_request.number }}
  cancel-in-progress: true

jobs:
  plan:
    # A plan shows what is on the routers, so forks get none.
    if: github.event.pull_request.head.repo.full_name == github.repository
    runs-on: self-hosted
    environment: routers-read
    permissions:
      contents: read
      pull-requests: write
    steps:
      - uses: actions/checkout@v5
        with:
          fetch-depth: 0
          persist-credentials: false
      - name: Take the state as it would be after the merge
        env:
          HEAD_SHA: ${{ github.event.pull_request.head.sha }}
        run: |
          merged=$(git merge-tree --write-tree HEAD "$HEAD_SHA")
          git -c core.symlinks=false restore --source "$merged" -- state
      - name: Plan
        env:
          FLEET_USER: ${{ secrets.FLEET_USER }}
          FLEET_PASS: ${{ secrets.FLEET_PASS }}
        run: mikromcp plan --config routers.yaml --all --out plan.json --format markdown > plan.md
      - uses: actions/upload-artifact@v4
        with:
          name: plan
          path: plan.json
          if-no-files-found: error
      - name: Post the plan, also when it would fail
        if: ${{ !cancelled() }}
        env:
          GH_TOKEN: ${{ github.token }}
          NUMBER: ${{ github.event.pull_request.number }}
        run: if [ -s plan.md ]; then gh pr comment "$NUMBER" --body-file plan.md; fi
