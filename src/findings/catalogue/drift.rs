//! The rules about an operator or a binding, and what must stay in step with it.

rules! {
    Drift;
    PARAMS "drift-params" Drift {
        meaning: "A parameter is now on one side only.",
        before: "- op : blur\n  args : (Tensor x, int axis)\n  output : Tensor(out)\n\ndef blur(x, axis): ...",
        after: "- op : blur\n  args : (Tensor x, int dim)\n  output : Tensor(out)\n\ndef blur(x, axis): ...",
        help: "make the same change to the operator and to the function",
    }
    ORDER "drift-order" Drift {
        meaning: "An operator and its function now take their parameters in different orders.",
        before: "- op : blur\n  args : (Tensor x, int axis, int size)\n  output : Tensor(out)\n\ndef blur(x, axis, size): ...",
        after: "- op : blur\n  args : (Tensor x, int axis, int size)\n  output : Tensor(out)\n\ndef blur(x, size, axis): ...",
        help: "use one order on both sides",
    }
    DEFAULT "drift-default" Drift {
        meaning: "An operator and its function now have different defaults for a parameter.",
        before: "- op : blur\n  args : (Tensor x, int axis = 0)\n  output : Tensor(out)\n\ndef blur(x, axis=0): ...",
        after: "- op : blur\n  args : (Tensor x, int axis = 0)\n  output : Tensor(out)\n\ndef blur(x, axis=-1): ...",
        help: "use one default on both sides",
    }
    OP_REMOVED "drift-op-removed" Drift {
        meaning: "An operator was removed or renamed, and its function stays.",
        before: "- op : blur\n  args : (Tensor x)\n  output : Tensor(out)\n\ndef blur(x): ...",
        after: "- op : smooth\n  args : (Tensor x)\n  output : Tensor(out)\n\ndef blur(x): ...",
        help: "rename or remove both together",
    }
    FUNCTION_REMOVED "drift-function-removed" Drift {
        meaning: "A function was removed or renamed, and its operator stays.",
        before: "- op : blur\n  args : (Tensor x)\n  output : Tensor(out)\n\ndef blur(x): ...",
        after: "- op : blur\n  args : (Tensor x)\n  output : Tensor(out)",
        help: "rename or remove both together",
    }
    OP_DECLARED "drift-op-declared" Drift {
        meaning: "A new operator disagrees with a function that already existed.",
        before: "def blur(x, axis): ...",
        after: "- op : blur\n  args : (Tensor x, int dim)\n  output : Tensor(out)\n\ndef blur(x, axis): ...",
        help: "declare the operator with the function's names, order and defaults",
    }
    NAMES "drift-names" Drift {
        meaning: "A new operator and the new function that calls it have different names.",
        before: "",
        after: "- op : blur\n  args : (Tensor x)\n  output : Tensor(out)\n\ndef soften(x):\n    return _C_ops.blur(x)",
        help: "give both one name",
    }
    CALL "drift-call" Drift {
        meaning: "A direct call of an operator no longer fits it.",
        before: "- op : blur\n  args : (Tensor x)\n  output : Tensor(out)\n\ndef soften(x):\n    return _C_ops.blur(x)",
        after: "- op : blur\n  args : (Tensor x, int axis)\n  output : Tensor(out)\n\ndef soften(x):\n    return _C_ops.blur(x)",
        help: "pass every argument of the operator, in its order",
    }
    FAKE "drift-fake" Drift {
        meaning: "The fake that stands for an operator during tracing no longer fits its schema.",
        before: "// csrc/ops.cpp\nTORCH_LIBRARY(acme, m) { m.def(\"blur(Tensor x) -> Tensor\"); }\n\n# pkg/__init__.py\n@torch.library.register_fake(\"acme::blur\")\ndef _(x): ...",
        after: "// csrc/ops.cpp\nTORCH_LIBRARY(acme, m) { m.def(\"blur(Tensor x, int axis=0) -> Tensor\"); }\n\n# pkg/__init__.py\n@torch.library.register_fake(\"acme::blur\")\ndef _(x): ...",
        help: "give the fake every parameter of the schema",
    }
    KERNEL_MISSING "drift-kernel-missing" Drift {
        meaning: "An operator names a kernel that nothing registers.",
        before: "- op : blur\n  args : (Tensor x)\n  output : Tensor(out)\n  kernel : { func : blur }\n\n// csrc/blur.cc\nPD_REGISTER_KERNEL(blur, CPU, ALL_LAYOUT, Blur, float) {}",
        after: "- op : blur\n  args : (Tensor x)\n  output : Tensor(out)\n  kernel : { func : smooth }\n\n// csrc/blur.cc\nPD_REGISTER_KERNEL(blur, CPU, ALL_LAYOUT, Blur, float) {}",
        help: "use one name in the operator file and in the registration",
    }
    KERNEL_UNNAMED "drift-kernel-unnamed" Drift {
        meaning: "A new kernel is named by no operator.",
        before: "- op : blur\n  args : (Tensor x)\n  output : Tensor(out)\n  kernel : { func : blur }\n\n// csrc/blur.cc\nPD_REGISTER_KERNEL(blur, CPU, ALL_LAYOUT, Blur, float) {}",
        after: "- op : blur\n  args : (Tensor x)\n  output : Tensor(out)\n  kernel : { func : blur }\n\n// csrc/blur.cc\nPD_REGISTER_KERNEL(blur, CPU, ALL_LAYOUT, Blur, float) {}\nPD_REGISTER_KERNEL(blurr, GPU, ALL_LAYOUT, Blur, float) {}",
        help: "use one name in the operator file and in the registration",
    }
    KERNEL_TYPES "drift-kernel-types" Drift {
        meaning: "A kernel and its gradient now differ in a floating-point or complex type.",
        before: "// csrc/blur.cc\nPD_REGISTER_KERNEL(blur, CPU, ALL_LAYOUT, Blur, float) {}\nPD_REGISTER_KERNEL(blur_grad, CPU, ALL_LAYOUT, Blur, float) {}",
        after: "// csrc/blur.cc\nPD_REGISTER_KERNEL(blur, CPU, ALL_LAYOUT, Blur, float, double) {}\nPD_REGISTER_KERNEL(blur_grad, CPU, ALL_LAYOUT, Blur, float) {}",
        help: "register the type for both",
    }
    BACKWARD "drift-backward" Drift {
        meaning: "A backward operator's `forward` no longer matches its operator, or one of the two is gone.",
        before: "- op : blur\n  args : (Tensor x)\n  output : Tensor(out)\n  backward : blur_grad\n- backward_op : blur_grad\n  forward : blur (Tensor x) -> Tensor(out)\n  args : (Tensor out_grad)\n  output : Tensor(x_grad)",
        after: "- op : blur\n  args : (Tensor image)\n  output : Tensor(out)\n  backward : blur_grad\n- backward_op : blur_grad\n  forward : blur (Tensor x) -> Tensor(out)\n  args : (Tensor out_grad)\n  output : Tensor(x_grad)",
        help: "repeat the operator's arguments and outputs in `forward`",
    }
    STUB "drift-stub" Drift {
        meaning: "A compiled module and its stub now disagree about a name, a parameter or a default.",
        before: "# pkg/core.pyx\ndef blur(x): ...\n\n# pkg/core.pyi\ndef blur(x): ...",
        after: "# pkg/core.pyx\ndef blur(x, int axis=0): ...\n\n# pkg/core.pyi\ndef blur(x): ...",
        help: "make the same change to the binding and to its stub",
    }
    ADVERTISED "drift-advertised" Drift {
        meaning: "The signature that a binding gives as its documentation is now not the one that it has.",
        before: "// src/lib.rs\n#[pyfunction(text_signature = \"(x)\")]\nfn blur(x: f64) {}\n#[pymodule]\nmod core { #[pymodule_export] use super::blur; }",
        after: "// src/lib.rs\n#[pyfunction(text_signature = \"(image)\")]\nfn blur(x: f64) {}\n#[pymodule]\nmod core { #[pymodule_export] use super::blur; }",
        help: "correct the documented signature, or remove it and let the tool write it",
    }
}
