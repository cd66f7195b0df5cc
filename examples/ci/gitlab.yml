# Copy into .gitlab-ci.yml, and set the variable GUARDFUZZ_DEB_URL to where you keep the .deb.
guardfuzz:
  image: debian:13
  parallel: 2
  before_script:
    - apt-get update -qq && apt-get install -y -qq curl python3
    - curl -fsSL "$GUARDFUZZ_DEB_URL" -o /tmp/guardfuzz.deb && apt-get install -y -qq /tmp/guardfuzz.deb
  script:
    # An unprivileged container cannot isolate the hook, and is itself thrown away.
    - guardfuzz hook --no-isolation --shard "$CI_NODE_INDEX/$CI_NODE_TOTAL" --report junit=guardfuzz.xml
  artifacts:
    when: always
    reports:
      junit: guardfuzz.xml
