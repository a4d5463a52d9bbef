//! The rules about the backends and types that an operator runs on.

rules! {
    Kernel;
    TYPE_REMOVED "kernel-type-removed" Breaking {
        meaning: "A kernel no longer takes a type on one backend.",
        before: "// csrc/blur.cc\nPD_REGISTER_KERNEL(blur, CPU, ALL_LAYOUT, Blur, float, double) {}",
        after: "// csrc/blur.cc\nPD_REGISTER_KERNEL(blur, CPU, ALL_LAYOUT, Blur, float) {}",
        help: "keep the type in the registration",
    }
    BACKEND_REMOVED "kernel-backend-removed" Breaking {
        meaning: "An operator no longer has a kernel for a backend.",
        before: "// csrc/blur.cc\nPD_REGISTER_KERNEL(blur, CPU, ALL_LAYOUT, Blur, float) {}\nPD_REGISTER_KERNEL(blur, GPU, ALL_LAYOUT, Blur, float) {}",
        after: "// csrc/blur.cc\nPD_REGISTER_KERNEL(blur, CPU, ALL_LAYOUT, Blur, float) {}",
        help: "keep the kernel, or give the operator one that serves every backend",
    }
    ADDED "kernel-added" Compatible {
        meaning: "A kernel is new.",
        before: "",
        after: "// csrc/blur.cc\nPD_REGISTER_KERNEL(blur, CPU, ALL_LAYOUT, Blur, float) {}",
        help: "no caller breaks; if the policy asks for approval, request a review",
    }
    EXTENDED "kernel-extended" Compatible {
        meaning: "A kernel gained a type or a backend.",
        before: "// csrc/blur.cc\nPD_REGISTER_KERNEL(blur, CPU, ALL_LAYOUT, Blur, float) {}",
        after: "// csrc/blur.cc\nPD_REGISTER_KERNEL(blur, CPU, ALL_LAYOUT, Blur, float, double) {}",
        help: "no caller breaks; if the policy asks for approval, request a review",
    }
    RENAMED "kernel-renamed" Internal {
        meaning: "A kernel has another name, and its operator names the new one.",
        before: "- op : blur\n  args : (Tensor x)\n  output : Tensor(out)\n  kernel : { func : blur }\n\n// csrc/blur.cc\nPD_REGISTER_KERNEL(blur, CPU, ALL_LAYOUT, Blur, float) {}",
        after: "- op : blur\n  args : (Tensor x)\n  output : Tensor(out)\n  kernel : { func : smooth }\n\n// csrc/blur.cc\nPD_REGISTER_KERNEL(smooth, CPU, ALL_LAYOUT, Blur, float) {}",
        help: "rename it in the plug-ins for other backends too",
    }
    UNUSED_REMOVED "kernel-unused-removed" Internal {
        meaning: "A kernel is gone, and no operator file names it.",
        before: "- op : blur\n  args : (Tensor x)\n  output : Tensor(out)\n  kernel : { func : blur }\n\n// csrc/blur.cc\nPD_REGISTER_KERNEL(blur, CPU, ALL_LAYOUT, Blur, float) {}\nPD_REGISTER_KERNEL(smooth, CPU, ALL_LAYOUT, Blur, float) {}",
        after: "- op : blur\n  args : (Tensor x)\n  output : Tensor(out)\n  kernel : { func : blur }\n\n// csrc/blur.cc\nPD_REGISTER_KERNEL(blur, CPU, ALL_LAYOUT, Blur, float) {}",
        help: "check that no operator outside the operator files needs it",
    }
}
