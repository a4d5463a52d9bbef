# The approval checks of Paddle's tools/check_api_approvals.sh and tools/check_file_diff_approvals.sh, as a policy.
# Every login is a placeholder: fill in the groups. The sources need no entry, since they are detected.
# docs/paddle.md in opgate's repository says where this differs from the scripts.
version: 1

groups:
  api: { users: [api-owner-1, api-owner-2] }
  typing: { users: [typing-owner-1, typing-owner-2] }
  docs: { users: [docs-owner-1, docs-owner-2] }
  operators: { users: [op-owner-1, op-owner-2] }
  kernels: { users: [kernel-owner-1, kernel-owner-2] }
  primitives: { users: [prim-owner-1, prim-owner-2] }
  inference: { users: [inference-owner-1, inference-owner-2] }
  quantization: { users: [quant-owner-1, quant-owner-2] }
  framework: { users: [core-owner-1, core-owner-2] }
  executor: { users: [executor-owner-1, executor-owner-2] }
  ir: { users: [ir-owner-1, ir-owner-2] }
  serialization: { users: [save-owner-1, save-owner-2] }
  distributed: { users: [dist-owner-1, dist-owner-2] }
  to-static: { users: [jit-owner-1, jit-owner-2] }
  security: { users: [security-owner-1, security-owner-2] }
  build: { users: [build-owner-1, build-owner-2] }
  testing: { users: [test-owner-1, test-owner-2] }
  precision: { users: [precision-owner-1, precision-owner-2] }
  ci: { users: [ci-owner-1, ci-owner-2] }
  leads: { users: [lead-1, lead-2] }

rules:
  # The Python API

  - name: api-break
    why: Users' code stops working.
    when: { findings: [breaking, unverified, "!op-*", "!kernel-*"] }
    require: { groups: [api] }

  - name: api-addition
    why: What is added must be supported from now on.
    when: { findings: [api-added, api-param-added, api-param-widened] }
    require: { groups: [api] }

  - name: annotations
    why: Type checkers read these in users' code.
    when: { findings: [typing] }
    require: { groups: [typing] }

  # Operators and kernels

  - name: drift
    why: An operator, its kernels and its Python function must fit each other.
    when: { findings: [drift, "!drift-kernel-types"] }
    require: { groups: [operators] }

  - name: gradient-types
    why: A kernel and its gradient must take the same types.
    when: { findings: [drift-kernel-types] }
    require: { groups: [kernels] }

  - name: paired-types
    why: A kernel for float also takes double, and one for int also takes int64_t, and the other way round.
    when:
      findings: [kernel-added]
      any:
        - paths: &kernel-sources ["paddle/phi/kernels/**/*.{cc,cu}"]
          status: [added]
          added: '^PD_REGISTER_KERNEL\(\s*\w+,\s*(CPU|GPU),[^)]*\b(float|double)\b[^)]*\)'
          except: ['_grad,', '(?s)\bfloat\b.*\bdouble\b', '(?s)\bdouble\b.*\bfloat\b']
        - paths: *kernel-sources
          status: [added]
          added: '^PD_REGISTER_KERNEL\(\s*\w+,\s*(CPU|GPU),[^)]*\b(int|int32_t|int64_t)\b[^)]*\)'
          except: ['_grad,', '(?s)\bint(32_t)?\b.*\bint64_t\b', '(?s)\bint64_t\b.*\bint(32_t)?\b']
    require: { groups: [kernels] }

  - name: op-signature
    why: Saved models name an operator's inputs, outputs and attributes, and must still load.
    when: { findings: ["op-param-*", op-default-changed, op-output-changed] }
    require: { groups: [inference, quantization, framework] }

  - name: op-argument-added
    why: Inference must learn each new input and attribute.
    when: { findings: [op-param-added, op-param-added-required] }
    require: { groups: [inference] }

  - name: op-quant-argument
    why: The quantization tools read this argument.
    when: { paths: ["paddle/fluid/operators/**"], added: '\.AsQuant\(\)' }
    require: { groups: [quantization] }

  # Whatever else breaks, such as an operator or a kernel's type that is gone.
  - name: interface
    require: { groups: [operators] }

  - name: op-yaml
    why: The C++ API and the gradients are generated from these files.
    when: { paths: ["paddle/phi/ops/yaml/{ops,backward}.yaml"] }
    require: { groups: [operators] }

  - name: op-compat
    why: This file maps the names in saved models to today's operators.
    when: { paths: [paddle/phi/ops/yaml/op_compat.yaml] }
    require: { groups: [operators] }

  - name: composite
    why: A composite rule decides how a gradient is broken into primitives.
    when: { paths: ["paddle/**/*.yaml"], changed: '^ *composite *:.*' }
    require: { groups: [primitives] }

  - name: primitives
    why: Every backend must implement each primitive.
    when: { paths: [paddle/fluid/primitive/primitive/primitive.yaml] }
    require: { groups: [primitives] }

  - name: legacy-kernel
    why: New kernels belong in paddle/phi/kernels.
    when:
      paths: &cpp ["**/*.{h,hpp,c,cc,cpp,cu,cuh,kps,xpu}", "!**/tools/**"]
      added: '\bREGISTER_OP[A-Z_]{1,9}KERNEL'
    require: { groups: [kernels] }

  - name: no-gradient
    why: A model cannot be trained through an operator that has no gradient.
    when: { paths: *cpp, added: ['\bREGISTER_OP_WITHOUT_GRADIENT\(', '\bEmptyGradOpMaker<'] }
    require: { groups: [framework] }

  - name: default-gradient
    why: This maker keeps every input and output alive for the backward pass. Write one that names what it needs.
    when: { paths: *cpp, added: '\bDefaultGradOpMaker<' }
    require: { groups: [framework] }

  - name: kernel-type-choice
    why: Choose the kernel's type with IndicateVarDataType, which checks that the input is initialized.
    when:
      paths: ["paddle/**/*_op.{h,cc,cu}"]
      status: [added]
      added: '\bGetExpectedKernelType\([^(){};]+\)[^{;]*\{[^}]*\}'
      except: 'IndicateVarDataType'
    require: { groups: [framework] }

  - name: operator-base
    why: Only an operator that derives from OperatorWithKernel runs in dynamic mode.
    when: { paths: *cpp, status: [added], added: '\bpublic +[\w:]*\bOperatorBase\b' }
    require: { groups: [framework] }

  - name: shared-buffer
    why: An operator that shares memory between tensors hides that from the memory optimizer.
    when: { paths: ["**/*_op*.{h,cc,cu}", "**/*_op*/**/*.{h,cc,cu}"], added: '\bShare(Data|Buffer)With\(' }
    require: { groups: [framework] }

  # Parts of the framework that have owners

  - name: api-generator
    why: This generates the C++ API.
    when: { paths: [paddle/phi/api/generator] }
    require: { groups: [operators] }

  - name: eager-generator
    why: This generates the functions of dynamic mode.
    when: { paths: [paddle/fluid/eager/auto_code_generator] }
    require: { groups: [operators] }

  - name: op-maker-generator
    why: This generates the operators of static graphs.
    when: { paths: [paddle/fluid/operators/generator] }
    require: { groups: [operators] }

  - name: executor
    why: Every static graph runs through this.
    when: { paths: [paddle/fluid/framework/new_executor] }
    require: { groups: [executor] }

  - name: static-build
    why: This plans a program without running its kernels, so it must know what each would do.
    when: { paths: [paddle/fluid/framework/new_executor/interpreter/static_build.cc] }
    require: { groups: [executor] }

  - name: serialization
    why: Programs that were saved before must still load.
    when: { paths: [paddle/fluid/pir/serialize_deserialize] }
    require: { groups: [serialization] }

  - name: ir-headers
    why: Code outside the framework builds against these headers.
    when: { paths: [paddle/pir/include, paddle/fluid/pir/drr/include] }
    require: { groups: [ir] }

  - name: ir-depends-on-phi
    why: The IR must build without the kernel library.
    when: { paths: ["paddle/pir/**/CMakeLists.txt"], added: '\bphi' }
    require: { groups: [ir] }

  - name: pass
    why: A pass rewrites users' programs.
    when: { paths: *cpp, changed: '^#include "paddle/pir/include/pass/pass\.h"' }
    require: { groups: [ir] }

  - name: collectives
    why: All distributed training goes through these.
    when: { paths: ["**/distributed/collective*", "**/distributed/collective*/**"] }
    require: { groups: [distributed] }

  - name: align-mode
    why: This mode changes the order of computation, so that automatic and manual parallelism give the same numbers.
    when: { paths: ["{paddle,python,test}/**"], changed: 'auto_parallel_align_mode' }
    require: { groups: [distributed] }

  - name: auto-parallel-ci
    why: This list decides which changes run the tests of automatic parallelism.
    when: { paths: [tools/auto_parallel/target_path_lists.sh] }
    require: { groups: [distributed] }

  - name: python-fluid
    why: The package paddle.fluid was removed.
    when: { paths: [python/paddle/fluid] }
    require: { groups: [api] }

  # C++

  - name: exported-symbol
    why: What is marked PADDLE_API is the public C++ API, and needs a comment on its use and parameters.
    when: { paths: ["paddle/phi/**/*.h"], changed: '\bPADDLE_API\b' }
    require: { groups: [operators, docs] }

  - name: exported-flag
    why: Users set these flags by name, in their environment.
    when: { paths: ["paddle/**"], changed: '\w*DEFINE_EXPORTED\w*\(\s*\w*' }
    require: { groups: [framework] }

  - name: flag
    why: A flag is a global switch that someone must go on supporting.
    when: { paths: ["paddle/**"], changed: '\w*DEFINE_(bool|int32|string)\(\s*\w*' }
    require: { groups: [framework] }

  - name: const-cast
    why: Writing through a const pointer breaks callers that share the tensor.
    when: { paths: ["{paddle,python,test}/**", "!**/tools/**"], added: '\bconst_cast\b' }
    require: { groups: [framework] }

  - name: variant-get
    why: Use a PADDLE_GET macro, which says where it failed.
    when: { paths: *cpp, added: '\bpaddle::get\b' }
    require: { groups: [framework] }

  - name: rounding-mode
    why: The rounding mode holds for all other floating-point code too.
    when: { paths: ["paddle/**"], added: '\bfesetround\b' }
    require: { groups: [framework] }

  - name: bare-enforce
    why: Use a form such as PADDLE_ENFORCE_EQ, which prints the values that it compared.
    when: { paths: *cpp, added: '(#define +|//.*)?\bPADDLE_ENFORCE\(', except: '^(#define|//)' }
    require: { groups: [framework] }

  # A name that is longer than PADDLE_ENFORCE_NOT_NULL, such as PADDLE_ENFORCE_GPU_SUCCESS, writes its own message.
  - name: enforce-message
    why: A failed check must name the kind of error and explain it in more than 20 characters.
    when:
      paths: *cpp
      added: '(#define +|//.*)?\bPADDLE_(ENFORCE[A-Z_]{0,9}|THROW)\((?:"(?:[^"\\]|(?s:\\.))*"|[^;"])*\);'
      except: ['\A(#define|//)', 'errors::[^"]*"(?:[^"\\]|(?s:\\.)|"[\s\\]*(#\w+[\s\\]*)?"){21}']
    require: { groups: [framework] }

  - name: phi-includes-fluid
    why: The kernel library must build without the rest of the framework.
    when: { paths: ["paddle/phi/**"], added: '^#include "paddle/fluid/.*' }
    require: { groups: [kernels] }

  - name: phi-header-includes-logging
    why: Users who include this header may not have glog or gflags. Include them in a source file.
    when: { paths: ["paddle/phi/**/*.h"], added: '^#include "(gflags/gflags|glog/logging)\.h"' }
    require: { groups: [kernels] }

  - name: all-kernel-declarations
    why: This header links every kernel into whatever includes it.
    when: { paths: ["{paddle,test}/**"], added: 'paddle/phi/kernels/declarations\.h' }
    require: { groups: [kernels] }

  - name: mutable-data
    why: Allocate with the device context's Alloc or HostAlloc, and read with data().
    when: { paths: ["paddle/{phi,fluid}/**"], added: '\bmutable_data\b' }
    require: { groups: [kernels] }

  - name: print
    why: Write to the log, with logging or VLOG, so that users can silence it.
    when:
      any:
        - { paths: &python ["**/*.py"], added: '^[^#"''\n]*\bprint\(', except: '^\s*(>>>|\.\.\.)|(\.|def )print\($' }
        - { paths: *cpp, added: '^.*\b(f?printf\(|std::cout\b)', except: '^\s*(//|/?\*)' }
    require: { groups: [ci] }

  # Python

  - name: subprocess
    why: A command that is built from a user's input can run anything.
    when: { paths: ["python/**/*.py"], added: '\bsubprocess\.\w+' }
    require: { groups: [security] }

  - name: eval
    why: Text that comes from a user or a model file must not be run as code.
    when: { paths: ["python/**/*.py"], added: '(def |\.)?\beval\(\s*[^\s)]', except: '^(def |\.)' }
    require: { groups: [security] }

  # The build

  - name: wheel-contents
    why: This file decides which headers ship in the wheel.
    when: { paths: [python/setup.py.in] }
    require: { groups: [operators] }

  - name: setup
    why: setup.py and python/setup.py.in describe the same wheel, so they change together.
    when: { paths: [setup.py, python/setup.py.in] }
    require: { groups: [build] }

  - name: warnings-as-errors
    why: Fix the warning, so that the next one of its kind still fails the build.
    when: { paths: &cmake ["**/*.cmake", "**/CMakeLists.txt"], added: '-Wno-error' }
    require: { groups: [build] }

  - name: unity-build
    why: These lists join source files into one, and a wrong grouping fails only the unity build.
    when: { paths: ["**/unity_build_rule.cmake"] }
    require: { groups: [build] }

  - name: inference-demo
    why: Users copy these settings to build against the inference library.
    when: { paths: [paddle/fluid/inference/api/demo_ci/CMakeLists.txt] }
    require: { groups: [inference] }

  - name: cc-test
    why: Declare C++ tests with paddle_test, which links the shared library.
    when: { paths: *cmake, changed: '\bcc_test(_old)?\b' }
    require: { groups: [build] }

  # Tests

  - name: skipped-test
    why: A skipped test guards nothing.
    when: { paths: *python, added: '^[ \t]*@unittest\.skip\w*' }
    require: { groups: [testing] }

  - name: deprecated-test
    why: The tests in this folder are on their way out. Put new ones elsewhere.
    when: { paths: [test/deprecated], status: [added] }
    require: { groups: [testing] }

  - name: test-scheduling
    why: A test that runs alone, at night or for longer changes what CI costs and covers.
    when:
      paths: ["**/CMakeLists.txt"]
      added: ['SERIAL\b', 'RUN_TYPE=(EXCLUSIVE|DIST|HYBRID|NIGHTLY)', '\bPROPERTIES\s+TIMEOUT\s+\S+']
    require: { groups: [ci] }

  - name: dynamic-mode-unchecked
    why: An operator's test covers dynamic mode unless this is set.
    when: { paths: *python, added: '\bcheck_dygraph=' }
    require: { groups: [testing] }

  - name: gradient-unchecked
    why: An operator's test must check its gradient.
    when: { paths: &tests ["**/test_*.py"], status: [added, modified], changed: '@skip_check_grad_ci\b' }
    require: { groups: [precision] }

  - name: inplace-tolerance
    why: An operator must give exactly the same result in place.
    when: { paths: *python, added: '\binplace_atol *=' }
    require: { groups: [precision] }

  - name: tolerance
    why: An operator's test keeps the default tolerances, unless the operator cannot meet them.
    when:
      paths: *tests
      added:
        - '\bself\.check_output\w*\((?:[^()]|\([^()]*\))*?\batol=[^,)\n]*'
        - '\bself\.check_output(\(|_with_place\(\s*[\w.]+,)\s*\d[^,)\n]*'
        - '\bmax_relative_error=[^,)\n]*'
        - 'checker\.double_grad_check\((?:[^()]|\([^()]*\))*?\b(eps|atol|rtol)=[^,)\n]*'
    require: { groups: [precision] }

  - name: array-assertion
    why: Use np.testing.assert_allclose or assert_array_equal, which show where the arrays differ.
    when:
      paths: *python
      added: '(\bassert +|\bself\.assert(True|Equal)\(\s*)(np|numpy)\.(allclose|array_equal)\b'
    require: { groups: [testing] }

  - name: to-static-switch
    why: Use enable_to_static_guard, which restores the setting for the next test.
    when: { paths: ["test/**"], added: '\benable_to_static\(' }
    require: { groups: [to-static] }

  - name: to-static-test-style
    why: These tests derive from Dy2StTestBase and call to_static inside the test, so that they run in every mode.
    when:
      any:
        - paths:
            - "test/dygraph_to_static/test_*.py"
            - "!**/test_{function_spec,setter_helper,eval_frame,ignore_module,error,ordered_set,origin_info}.py"
            - "!**/test_{logging_utils,move_cuda_pinned_tensor,pylayer,tensor_attr_consistency,partial_program_hook}.py"
          added: '^class Test\w*\([^)]*\bTestCase\b'
        - paths:
            - "test/dygraph_to_static/test_*.py"
            - "!**/test_{rollback,error,op_attr,se_resnet,convert_call,origin_info,full_name_usage,pylayer}.py"
          added: '^ *@((paddle\.)?jit\.)?to_static\b'
    require: { groups: [to-static] }

  - name: tensor-attributes
    why: This test lists what a Tensor has in dynamic mode and lacks in a static graph.
    when: { paths: [test/dygraph_to_static/test_tensor_attr_consistency.py] }
    require: { groups: [to-static] }

  # The change as a whole

  - name: large
    why: A large change is hard to review. Split it if you can.
    when: { any: [{ files: ">=20" }, { lines-added: ">=1000" }] }
    lasts: rule
    require: { groups: [leads] }

  - name: skips-ci
    why: This commit's subject asks CI to skip the tests.
    when: { commit-message: '\A.*\btest=document_fix\b' }
    require: { groups: [ci] }
