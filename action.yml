name: opgate
description: Ask for approval when a pull request changes a library's operators or Python API
branding:
  icon: shield
  color: blue

inputs:
  command:
    description: >-
      The opgate command line, without the program's name. There is no shell: quotes and brackets group
      words, and a trailing `> file` takes the results.
    default: review
  token:
    description: The token with which `review` reads the pull request and posts its status and comments.
    default: ${{ github.token }}
  policy:
    description: >-
      The policy file, where it is not .github/opgate.yml or .opgate.yml. It is passed as --policy, so
      `review` reads it from the target branch.
    default: ""

outputs:
  verdict:
    description: pass, needs-approval or forbidden; error if it could not be decided; none if no pull request was checked.
  findings:
    description: The number of findings.
  breaking:
    description: The number of findings of class breaking.
  drift:
    description: The number of findings of class drift.
  unverified:
    description: The number of findings of class unverified.
  data:
    description: The number of findings of class data.
  compatible:
    description: The number of findings of class compatible.
  typing:
    description: The number of findings of class typing.
  docs:
    description: The number of findings of class docs.
  internal:
    description: The number of findings of class internal.
  report:
    description: The path of the JSON report, relative to the workspace.

runs:
  using: docker
  image: Dockerfile
  args:
    - run
    - ${{ inputs.command }}
