# Plans a merge request, applies the reviewed plan after the merge, and checks for drift on a schedule.
# Hand edits come back as a merge request.
#
# A merge request can edit its own .gitlab-ci.yml. So keep this file in another project, and name it under
# Settings > CI/CD > General pipelines, as `gitlab-ci.yml@GROUP/PROJECT`.

default:
  tags: [routers]

variables:
  GIT_DEPTH: "0"

plan:
  rules:
    - if: $CI_MERGE_REQUEST_TARGET_BRANCH_NAME == $CI_DEFAULT_BRANCH && $CI_MERGE_REQUEST_SOURCE_PROJECT_ID == $CI_PROJECT_ID
  environment: {name: routers-read, action: verify}
  script:
    # routers.yaml comes from the default branch, so a merge request cannot send the credentials elsewhere.
    - git fetch origin "$CI_DEFAULT_BRANCH"
    - git checkout --detach FETCH_HEAD
    - merged=$(git merge-tree --write-tree HEAD "$CI_COMMIT_SHA")
    - git -c core.symlinks=false restore --source "$merged" -- state
    - mikromcp plan --config routers.yaml --all --out plan.json --format markdown > plan.md
  artifacts:
    when: always
    expose_as: plan
    paths: [plan.md, plan.json]

apply:
  rules:
    - if: $CI_PIPELINE_SOURCE == "push" && $CI_COMMIT_BRANCH == $CI_DEFAULT_BRANCH
  environment: {name: routers-write}
  resource_group: routers
  variables:
    MIKROMCP_DATA_DIR: data
  script:
    # The plan of the last pipeline of the merge request that this commit came from.
    - |
      api() { curl --fail --silent --show-error --header "PRIVATE-TOKEN: $READ_API_TOKEN" "$CI_API_V4_URL/projects/$CI_PROJECT_ID/$1"; }
      request=$(api "repository/commits/$CI_COMMIT_SHA/merge_requests" | jq -e 'map(select(.state == "merged"))[0].iid')
      pipeline=$(api "merge_requests/$request" | jq -e .head_pipeline.id)
      job=$(api "pipelines/$pipeline/jobs?scope=success" | jq -e 'map(select(.name == "plan"))[0].id')
      api "jobs/$job/artifacts/plan.json" > plan.json
    - mikromcp apply plan.json --config routers.yaml --yes --canary 1 --batch 20
  artifacts:
    when: always
    expire_in: 90 days
    paths: [data/journal]

drift:
  rules:
    - if: $CI_PIPELINE_SOURCE == "schedule"
  environment: {name: routers-read, action: verify}
  script:
    - mikromcp drift --config routers.yaml --all --format markdown > drift.md
  artifacts:
    when: always
    paths: [drift.md]

pull:
  needs: [drift]
  rules:
    - if: $CI_PIPELINE_SOURCE == "schedule"
      when: on_failure
  environment: {name: routers-read, action: verify}
  script:
    # A router that is down does not hold back the others. pull.md names it.
    - mikromcp pull --config routers.yaml --all --yes --format markdown > pull.md || cat pull.md
    - git add state
    - |
      if ! git diff --cached --quiet; then
        git -c user.name=mikromcp -c user.email=mikromcp@example.com commit -m "Keep hand edits"
        git push --force -o merge_request.create "$PUSH_URL" HEAD:refs/heads/hand-edits
      fi
  artifacts:
    paths: [pull.md]
