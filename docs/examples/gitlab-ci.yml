# .gitlab-ci.yml
sqlimpact:
  image: golang:1.26
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
  variables:
    GIT_DEPTH: "0"
    SQLIMPACT_SOURCE: https://gitlab-ci-token:$CI_JOB_TOKEN@$CI_SERVER_HOST/your-org/sqlimpact.git
  before_script:
    # An image that already holds sqlimpact skips the build.
    - command -v sqlimpact || { git clone --depth 1 "$SQLIMPACT_SOURCE" /tmp/sqlimpact && make -C /tmp/sqlimpact install; }
  script:
    - >-
      sqlimpact diff
      --output json=impact/report.json
      --output html=impact/report.html
      --output junit=impact/junit.xml
      --output codequality=impact/codequality.json
  after_script:
    - test ! -f impact/report.json || sqlimpact publish impact/report.json
  artifacts:
    when: always
    expose_as: sqlimpact report
    paths: [impact/report.html]
    reports:
      junit: impact/junit.xml
      codequality: impact/codequality.json
