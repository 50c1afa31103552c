# Copy these jobs into .gitlab-ci.yml, and put git-rework's owner and one of its commits in place of OWNER and COMMIT.
.rework:
  image: rust:1.95
  variables:
    REWORK_SOURCE: https://github.com/OWNER/git-rework
    REWORK_COMMIT: COMMIT
    GIT_DEPTH: "0"
    GIT_STRATEGY: clone
    GIT_REWORK_CACHE_DIR: $CI_PROJECT_DIR/.git-rework/cache
  cache:
    key: git-rework-$REWORK_COMMIT
    paths: [.git-rework]
    when: always
  before_script:
    - export PATH="$CI_PROJECT_DIR/.git-rework/bin:$PATH"
    # Built outside the checkout, so that the analysed repository chooses no toolchain.
    - test -x .git-rework/bin/git-rework || (cd / && cargo install --locked --git "$REWORK_SOURCE" --rev "$REWORK_COMMIT" --root "$CI_PROJECT_DIR/.git-rework" git-rework)
    - git fetch --quiet --no-tags origin '+refs/notes/ai*:refs/notes/ai*'

# A weekly digest. Add a pipeline schedule for the default branch.
rework-digest:
  extends: .rework
  rules:
    - if: $CI_PIPELINE_SOURCE == "schedule"
  script:
    - git rework report --digest 7 -o rework.html
    - git rework report --digest 7 -o rework.md
    - git rework report --digest 7 --strict
  artifacts:
    when: always
    paths: [rework.html, rework.md]

# What a merge request would undo. Remove allow_failure to make that block the merge.
rework-check:
  extends: .rework
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
  script:
    - base="refs/remotes/origin/$CI_MERGE_REQUEST_TARGET_BRANCH_NAME"
    - git fetch --quiet --no-tags origin "+refs/heads/$CI_MERGE_REQUEST_TARGET_BRANCH_NAME:$base"
    # Only a merged results pipeline sets this, and its own commit is a trial merge.
    - head="${CI_MERGE_REQUEST_SOURCE_BRANCH_SHA:-$CI_COMMIT_SHA}"
    - git rework check "$head" --rev "$base" --format markdown >rework.md
    - git rework check "$head" --rev "$base" --fail-on-undo
  allow_failure: true
  artifacts:
    when: always
    expose_as: rework
    paths: [rework.md]
