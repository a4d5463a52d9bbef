//! The rules about operator definitions.

rules! {
    Op;
    REMOVED "op-removed" Breaking(Fails) {
        meaning: "An operator that public functions use is gone.",
        before: "- op : blur\n  args : (Tensor x)\n  output : Tensor(out)\n\ndef blur(x): ...",
        after: "",
        help: "keep the operator until its callers and saved programs have moved on",
    }
    UNUSED_REMOVED "op-unused-removed" Breaking(Fails) {
        meaning: "An operator that no public function uses is gone. Saved programs may still name it.",
        before: "- op : blur\n  args : (Tensor x)\n  output : Tensor(out)",
        after: "",
        help: "check that no saved program or plug-in needs it",
    }
    RENAMED "op-renamed" Breaking(Fails) {
        meaning: "An operator is gone, and a new one has the same signature.",
        before: "- op : blur\n  args : (Tensor x, int axis)\n  output : Tensor(out)",
        after: "- op : smooth\n  args : (Tensor x, int axis)\n  output : Tensor(out)",
        help: "keep the old name",
    }
    PARAM_REMOVED "op-param-removed" Breaking(Fails) {
        meaning: "An argument is gone.",
        before: "- op : blur\n  args : (Tensor x, int axis)\n  output : Tensor(out)",
        after: "- op : blur\n  args : (Tensor x)\n  output : Tensor(out)",
        help: "keep the argument",
    }
    PARAM_RENAMED "op-param-renamed" Breaking(Fails) {
        meaning: "An argument has another name.",
        before: "- op : blur\n  args : (Tensor x, int axis)\n  output : Tensor(out)",
        after: "- op : blur\n  args : (Tensor x, int dim)\n  output : Tensor(out)",
        help: "keep the old name",
    }
    PARAM_MOVED "op-param-moved" Breaking {
        meaning: "An argument has another position.",
        before: "- op : blur\n  args : (Tensor x, int axis, int size)\n  output : Tensor(out)",
        after: "- op : blur\n  args : (Tensor x, int size, int axis)\n  output : Tensor(out)",
        help: "keep the order, and add new arguments at the end",
    }
    PARAM_ADDED_REQUIRED "op-param-added-required" Breaking(Fails) {
        meaning: "Callers must pass a new argument.",
        before: "- op : blur\n  args : (Tensor x)\n  output : Tensor(out)",
        after: "- op : blur\n  args : (Tensor x, int axis)\n  output : Tensor(out)",
        help: "give the argument a default",
    }
    PARAM_MADE_REQUIRED "op-param-made-required" Breaking(Fails) {
        meaning: "An argument lost its default, or is no longer optional.",
        before: "- op : blur\n  args : (Tensor x, Tensor mask)\n  output : Tensor(out)\n  optional : mask",
        after: "- op : blur\n  args : (Tensor x, Tensor mask)\n  output : Tensor(out)",
        help: "keep it optional",
    }
    PARAM_NARROWED "op-param-narrowed" Breaking(Fails) {
        meaning: "An argument became keyword-only.",
        before: "- func: blur(Tensor self, int dim) -> Tensor",
        after: "- func: blur(Tensor self, *, int dim) -> Tensor",
        help: "keep it positional",
    }
    PARAM_RETYPED "op-param-retyped" Breaking {
        meaning: "An argument has a type that does not accept all it did, or is now written to.",
        before: "- op : blur\n  args : (Tensor x, float size)\n  output : Tensor(out)",
        after: "- op : blur\n  args : (Tensor x, int size)\n  output : Tensor(out)",
        help: "keep the type, or widen it",
    }
    DEFAULT_CHANGED "op-default-changed" Breaking {
        meaning: "A default has another value.",
        before: "- op : blur\n  args : (Tensor x, int axis = 0)\n  output : Tensor(out)",
        after: "- op : blur\n  args : (Tensor x, int axis = -1)\n  output : Tensor(out)",
        help: "keep the default",
    }
    OUTPUT_CHANGED "op-output-changed" Breaking {
        meaning: "Callers get other outputs: more, fewer, of another type or name, or possibly absent.",
        before: "- op : blur\n  args : (Tensor x)\n  output : Tensor(out)",
        after: "- op : blur\n  args : (Tensor x)\n  output : Tensor(out), Tensor(mask)",
        help: "keep the outputs, or mark a new one `intermediate`",
    }
    INPLACE_REMOVED "op-inplace-removed" Breaking(Fails) {
        meaning: "An in-place pair is gone, and with it the in-place form.",
        before: "- op : blur\n  args : (Tensor x)\n  output : Tensor(out)\n  inplace : (x -> out)",
        after: "- op : blur\n  args : (Tensor x)\n  output : Tensor(out)",
        help: "keep the pair",
    }
    VIEW_CHANGED "op-view-changed" Breaking {
        meaning: "An output starts or stops sharing memory with an input.",
        before: "- op : blur\n  args : (Tensor x)\n  output : Tensor(out)",
        after: "- op : blur\n  args : (Tensor x)\n  output : Tensor(out)\n  view : (x -> out)",
        help: "check callers that write to the result",
    }
    BACKWARD_REMOVED "op-backward-removed" Breaking(Fails) {
        meaning: "An operator can no longer be differentiated, or not as many times.",
        before: "- op : blur\n  args : (Tensor x)\n  output : Tensor(out)\n  backward : blur_grad",
        after: "- op : blur\n  args : (Tensor x)\n  output : Tensor(out)",
        help: "keep the backward operator",
    }
    VARIANT_REMOVED "op-variant-removed" Breaking(Fails) {
        meaning: "An operator no longer appears in Python where it did.",
        before: "- func: blur(Tensor self) -> Tensor\n  variants: function, method",
        after: "- func: blur(Tensor self) -> Tensor\n  variants: function",
        help: "keep the variant and the module",
    }
    MUTATION_CHANGED "op-mutation-changed" Breaking {
        meaning: "A `torch.library` schema now says that an argument is written to or aliased, or no longer says so.",
        before: "// csrc/ops.cpp\nTORCH_LIBRARY(acme, m) { m.def(\"blur(Tensor x) -> ()\"); }",
        after: "// csrc/ops.cpp\nTORCH_LIBRARY(acme, m) { m.def(\"blur(Tensor! x) -> ()\"); }",
        help: "if the kernel always did this, no caller breaks; a policy can allow this rule",
    }
    SAVED_NAME_CHANGED "op-saved-name-changed" Breaking {
        meaning: "A name that saved programs have for an operator, or for one of its arguments, is no longer mapped to it.",
        before: "# paddle/phi/ops/yaml/op_compat.yaml\n- op : blur\n  inputs : { x : X }",
        after: "# paddle/phi/ops/yaml/op_compat.yaml\n- op : blur\n  inputs : { x : Input }",
        help: "keep the mapping",
    }
    VERSION_REWRITTEN "op-version-rewritten" Breaking {
        meaning: "One of an operator's recorded versions changed or is gone. Saved programs refer to them by number.",
        before: "# paddle/phi/ops/yaml/op_version.yaml\n- op : blur\n  version :\n    - action : [{ add_attr : axis }]",
        after: "# paddle/phi/ops/yaml/op_version.yaml\n- op : blur\n  version :\n    - action : [{ add_attr : dim }]",
        help: "keep the versions, and add a new one at the end",
    }
    REGISTRATION_UNVERIFIED "op-registration-unverified" Unverified {
        meaning: "A statement that registers an operator or a kernel changed, and is computed, a template, or malformed.",
        before: "// csrc/ops.cpp\nTORCH_LIBRARY(acme, m) { m.def(blur_schema(1)); }",
        after: "// csrc/ops.cpp\nTORCH_LIBRARY(acme, m) { m.def(blur_schema(2)); }",
        help: "write the schema out, or have a reviewer compare the two",
    }
    FILE_UNVERIFIED "op-file-unverified" Unverified {
        meaning: "An operator file was invalid before the change, or a file that registers operators cannot be read.",
        before: "- op : [blur",
        after: "- op : blur\n  args : (Tensor x)\n  output : Tensor(out)",
        help: "repair the file, or review it by hand",
    }
    ADDED "op-added" Compatible {
        meaning: "An operator is new.",
        before: "",
        after: "- op : blur\n  args : (Tensor x)\n  output : Tensor(out)",
        help: "no caller breaks; if the policy asks for approval, request a review",
    }
    MOVED "op-moved" Compatible {
        meaning: "An operator left a static, legacy or fused file for one that serves the same callers.",
        before: "# static_ops.yaml\n- op : blur\n  args : (Tensor x)\n  output : Tensor(out)",
        after: "# ops.yaml\n- op : blur\n  args : (Tensor x)\n  output : Tensor(out)",
        help: "no caller breaks; if the policy asks for approval, request a review",
    }
    PARAM_ADDED "op-param-added" Compatible {
        meaning: "An argument with a default is new.",
        before: "- op : blur\n  args : (Tensor x)\n  output : Tensor(out)",
        after: "- op : blur\n  args : (Tensor x, int axis = 0)\n  output : Tensor(out)",
        help: "no caller breaks; if the policy asks for approval, request a review",
    }
    PARAM_WIDENED "op-param-widened" Compatible {
        meaning: "An argument accepts all it did and more: it became optional, or has a wider type.",
        before: "- op : blur\n  args : (Tensor x, int axis)\n  output : Tensor(out)",
        after: "- op : blur\n  args : (Tensor x, int64_t axis)\n  output : Tensor(out)",
        help: "no caller breaks; if the policy asks for approval, request a review",
    }
    EXTENDED "op-extended" Compatible {
        meaning: "An operator gained an in-place pair, a backward operator or a Python variant.",
        before: "- op : blur\n  args : (Tensor x)\n  output : Tensor(out)",
        after: "- op : blur\n  args : (Tensor x)\n  output : Tensor(out)\n  inplace : (x -> out)",
        help: "no caller breaks; if the policy asks for approval, request a review",
    }
    SAVED_FORM_EXTENDED "op-saved-form-extended" Compatible {
        meaning: "An operator gained a recorded version, or a name in saved programs.",
        before: "# paddle/phi/ops/yaml/op_compat.yaml\n- op : blur",
        after: "# paddle/phi/ops/yaml/op_compat.yaml\n- op : blur\n  inputs : { x : X }",
        help: "no caller breaks; if the policy asks for approval, request a review",
    }
    BACKWARD_CHANGED "op-backward-changed" Internal {
        meaning: "A backward operator was added, removed or changed. Only the framework calls it.",
        before: "- backward_op : blur_grad\n  forward : blur (Tensor x) -> Tensor(out)\n  args : (Tensor out_grad)\n  output : Tensor(x_grad)",
        after: "- backward_op : blur_grad\n  forward : blur (Tensor x) -> Tensor(out)\n  args : (Tensor x, Tensor out_grad)\n  output : Tensor(x_grad)",
        help: "update the kernels of every backend",
    }
    IMPLEMENTATION_CHANGED "op-implementation-changed" Internal {
        meaning: "An operator's kernel, shape inference or intermediate outputs changed.",
        before: "- op : blur\n  args : (Tensor x)\n  output : Tensor(out)\n  kernel : { func : blur }",
        after: "- op : blur\n  args : (Tensor x)\n  output : Tensor(out)\n  kernel : { func : blur_v2 }",
        help: "no caller breaks; if the policy asks for approval, request a review",
    }
}
