# A weekly digest. Copy this job into .gitlab-ci.yml, and add a pipeline schedule for the default branch.
rework:
  image: python:3.13
  rules:
    - if: $CI_PIPELINE_SOURCE == "schedule"
  variables:
    GIT_DEPTH: "0"
    GIT_STRATEGY: clone
    GIT_REWORK_CACHE_DIR: $CI_PROJECT_DIR/.git-rework-cache
  cache:
    key: git-rework
    paths: [.git-rework-cache]
  before_script:
    - pip install git-rework
  script:
    - git fetch --quiet --no-tags origin '+refs/notes/ai*:refs/notes/ai*'
    - git rework report --digest 7 -o rework.html
    - git rework report --digest 7 -o rework.md
    - git rework report --digest 7 --strict
  artifacts:
    when: always
    paths: [rework.html, rework.md]
