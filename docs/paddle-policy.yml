# A complete policy for a repository shaped like Paddle. Every login and team is a placeholder.
# The sources need no entry: the op YAML and python/paddle are detected.
version: 1

groups:
  api: { users: [api-owner-1, api-owner-2, api-owner-3] }
  docs: { users: [docs-owner-1, docs-owner-2] }
  typing: { users: [typing-owner-1, typing-owner-2] }
  operators: { users: [op-owner-1, op-owner-2, op-owner-3] }
  inference: { users: [inference-owner-1, inference-owner-2] }
  framework: { users: [core-owner-1, core-owner-2] }
  build: { users: [build-owner-1, build-owner-2] }
  testing: { users: [test-owner-1, test-owner-2] }
  leads: { users: [lead-1], teams: [example-org/leads] }

rules:
  # The interface

  - name: incubating
    when: { findings: [breaking, compatible, typing, docs], subjects: ["paddle.incubate.*"] }
    allow: true

  - name: api-break
    why: Users' code stops working.
    when: { findings: [breaking, unverified, "!op-*"] }
    require: [{ count: 2, groups: [api] }, { groups: [docs] }]

  - name: api-addition
    why: What is added must be supported and documented.
    when: { findings: [api-added, api-param-added, api-deprecated] }
    require: [{ groups: [api] }, { groups: [docs] }]

  - name: annotations
    why: Type checkers read these in users' code.
    when: { findings: [typing] }
    require: { groups: [typing] }

  - name: drift
    why: An operator and its Python function must keep the same parameters.
    when: { findings: [drift] }
    require: { groups: [api] }

  - name: op-break
    why: Saved models name an operator's inputs, outputs and attributes.
    when: { findings: [breaking, unverified, "!api-*"] }
    require: [{ groups: [operators] }, { groups: [inference] }]

  - name: op-addition
    why: Inference must learn each new input and attribute.
    when: { findings: [op-param-added, op-extended] }
    require: { groups: [inference] }

  - name: op-implementation
    why: A kernel or a shape function changed, and no signature did.
    when: { findings: [internal] }

  # Files

  - name: core-headers
    why: Every kernel is built against these.
    when: { paths: ["paddle/phi/core/*.h", "paddle/phi/api/include/**"] }
    require: { groups: [framework] }

  - name: dependencies
    why: A dependency is shipped to every user.
    when: { paths: [CMakeLists.txt, "cmake/**", python/requirements.txt] }
    require: { groups: [build] }

  - name: setup-in-step
    why: setup.py and python/setup.py.in describe the same wheel, so they change together.
    when:
      any:
        - { paths: [setup.py], without: [python/setup.py.in] }
        - { paths: [python/setup.py.in], without: [setup.py] }
    require: { groups: [build] }

  - name: legacy-operators-grow
    why: New operators belong in paddle/phi.
    when: { paths: ["paddle/fluid/operators/**"], status: [added] }
    require: { groups: [operators] }

  - name: no-large-files
    why: A large file stays in every clone for ever.
    when: { file-size: ">1MB", status: [added] }
    forbid: true

  # Lines

  - name: const-cast
    why: Writing through a const pointer breaks callers that share the tensor.
    when:
      paths: ["paddle/**/*.{h,cc,cu}", "!paddle/testing/**"]
      added: '\bconst_cast\b'
    require: { groups: [framework] }

  - name: flags
    why: Users set flags by name, so adding or removing one changes the interface.
    when: { paths: ["paddle/**"], changed: '\b(PHI|PD)_DEFINE_\w+\(\s*\w*' }
    require: { groups: [framework] }

  - name: enforce-message
    why: A failed check must name the kind of error and explain it in at least 20 characters.
    when:
      paths: ["paddle/**/*.{h,cc,cu}"]
      added: '\bPADDLE_(ENFORCE\w*|THROW)\((?:"(?:[^"\\]|\\.)*"|[^;"])*;'
      except: 'errors::\w+\(\s*"[^"]{20,}'
    require: { groups: [framework] }

  - name: new-kernel-uses-fluid
    why: Kernels must not depend on the legacy framework.
    when:
      paths: ["paddle/phi/kernels/**"]
      status: [added]
      added: '^#include "paddle/fluid/.*'
    require: { groups: [operators] }

  - name: skipped-test
    why: A skipped test guards nothing.
    when: { paths: ["test/**"], added: '@unittest\.skip\w*|\bcheck_dygraph\s*=\s*False' }
    require: { groups: [testing] }

  # The change as a whole

  - name: large
    why: A large change is hard to review. Split it if you can.
    when: { any: [{ files: ">=20" }, { lines-added: ">=1000" }] }
    require: { groups: [leads] }

  - name: skips-ci
    why: This commit asks CI to run only a part of the tests.
    when: { commit-message: '\btest=(document_fix|allcase_skip)\b' }
    require: { groups: [testing] }

  - name: automation
    why: A person looks at what a bot proposes.
    when: { author: [sync-bot, "dependabot[bot]"] }
    require: { permission: maintain }
