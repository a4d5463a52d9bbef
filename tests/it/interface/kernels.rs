//! Paddle's kernel registrations and custom ops.

use super::ops::OPS;
use super::{Trees, table, table_of};

const CPU: &str = "paddle/phi/kernels/cpu/blur_kernel.cc";
const OTHER: &str = "paddle/phi/kernels/other_kernel.cu";

fn op(kernels: &str) -> String {
    format!("- op : blur\n  args : (Tensor x)\n  output : Tensor(out)\n  kernel :\n    func : {kernels}\n")
}

/// Each registration is `name BACKEND types`, with `;` between two.
fn kernels(listed: &str) -> String {
    let register = |one: &str| match one.trim().splitn(3, ' ').collect::<Vec<_>>()[..] {
        [name, backend, types] => {
            format!("PD_REGISTER_KERNEL({name}, {backend}, ALL_LAYOUT, phi::Blur<1, 2>, {types}) {{}}\n")
        }
        [name, backend] => {
            format!("PD_REGISTER_KERNEL_FOR_ALL_DTYPE({name}, {backend}, ALL_LAYOUT, phi::Blur) {{}}\n")
        }
        [""] => String::new(),
        [name] => format!("PD_REGISTER_KERNEL_FOR_ALL_BACKEND_DTYPE({name}, ALL_LAYOUT, phi::Blur) {{}}\n"),
        _ => unreachable!(),
    };
    listed.split(';').map(register).collect()
}

#[test]
fn types_and_backends_are_compared_over_all_registrations() {
    table_of(
        CPU,
        &[(OPS, &op("blur")), (OTHER, &kernels("blur GPU float"))],
        kernels,
        &[
            ("blur CPU float, int", "blur CPU float", "kernel-type-removed blur"),
            ("blur CPU float", "blur CPU float, int", "kernel-extended blur"),
            (
                "blur CPU int, phi::dtype::complex<float>, phi::dtype::float16",
                "blur CPU ::phi::float16, complex64, int32_t",
                "",
            ),
            ("blur CPU float, int", "blur CPU int; blur CPU float", ""),
            ("blur CPU float; blur OneDNN float", "blur OneDNN float", "kernel-backend-removed blur"),
            ("blur CPU float", "", "kernel-backend-removed blur"),
            ("blur KPS float", "", ""),
            ("blur GPUDNN float, double", "", "kernel-type-removed blur"),
            ("blur CPU float", "blur CPU", "kernel-extended blur"),
            ("blur CPU", "blur CPU float", "kernel-type-removed blur"),
            ("blur CPU; blur GPU; blur XPU", "blur", ""),
            ("blur", "blur CPU; blur GPU", "kernel-backend-removed blur"),
            ("blur CPU float, int", "blur CPU ALL_TYPES", "op-registration-unverified blur"),
        ],
    );
}

#[test]
fn a_name_that_a_macro_pastes_is_found_in_an_unchanged_file() {
    let pasted =
        "#define REGISTER(n) PD_REGISTER_KERNEL(n##ur, CPU, ALL_LAYOUT, Blur, float) {}\nREGISTER(bl)";
    table_of(CPU, &[(OPS, &op("blur")), (OTHER, pasted)], kernels, &[("blur CPU float", "", "")]);
}

#[test]
fn a_plug_in_needs_no_op_files() {
    let plug_in =
        |types: &str| format!("PD_REGISTER_PLUGIN_KERNEL(blur, npu, ALL_LAYOUT, custom::Blur, {types}) {{}}");
    table(
        "backends/npu/kernels/blur.cc",
        &[],
        &[
            (&plug_in("float, int"), &plug_in("float"), "kernel-type-removed blur"),
            (&plug_in("float"), "", "kernel-backend-removed blur"),
            ("", &plug_in("float"), "kernel-added blur"),
        ],
    );
}

#[test]
fn op_files_and_registrations_must_agree() {
    let rows = [
        (
            ["blur", "smooth"],
            ["blur CPU float", "smooth CPU float"],
            "kernel-added smooth, kernel-renamed blur, op-implementation-changed blur",
        ),
        (
            ["blur", "smooth"],
            ["blur CPU float, int", "smooth CPU float"],
            "kernel-added smooth, kernel-renamed blur, kernel-type-removed blur, op-implementation-changed blur",
        ),
        (
            ["blur", "blur {dense -> dense}, sr {selected_rows -> selected_rows}"],
            ["blur CPU float"; 2],
            "drift-kernel-missing sr, op-implementation-changed blur",
        ),
        (["blur"; 2], ["blur CPU float", ""], "drift-kernel-missing blur, kernel-backend-removed blur"),
        (
            ["blur"; 2],
            ["blur CPU float", "blur CPU float; blurr GPU float"],
            "drift-kernel-unnamed blurr, kernel-added blurr",
        ),
        (["blur"; 2], ["blur CPU float", "blur CPU float; blur_raw CPU float"], "kernel-added blur_raw"),
        (["blur"; 2], ["blur CPU float; old CPU float", "blur CPU float"], "kernel-unused-removed old"),
        (["blur, lost", "blur, lost"], ["blur CPU float", "blur CPU float, int"], "kernel-extended blur"),
    ];
    for (named, registered, wanted) in rows {
        let (named, registered) = (named.map(op), registered.map(kernels));
        let [base, head] = [0, 1].map(|side| [(OPS, named[side].as_str()), (CPU, &registered[side])]);
        assert_eq!(Trees::new(&[], &base, &head).found(), wanted, "{head:?}");
    }
    // With no registrations in the tree, nothing can be said.
    table_of(OPS, &[], op, &[("blur", "smooth", "op-implementation-changed blur")]);
}

#[test]
fn a_gradient_must_keep_up_with_its_kernel_s_types() {
    table_of(
        CPU,
        &[(OPS, &op("blur")), (OTHER, &kernels("blur_grad CPU float"))],
        kernels,
        &[
            (
                "blur CPU float",
                "blur CPU float, phi::bfloat16",
                "drift-kernel-types blur, kernel-extended blur",
            ),
            ("blur CPU float", "blur CPU float, int64_t, bool", "kernel-extended blur"),
            ("blur CPU float, double", "blur CPU float, double, int", "kernel-extended blur"),
            ("blur CPU float", "blur CPU float; blur XPU float", "kernel-extended blur"),
            (
                "blur CPU float",
                "blur CPU float, double; blur_grad CPU double",
                "kernel-extended blur, kernel-extended blur_grad",
            ),
            (
                "blur CPU float",
                "blur CPU float; blur_grad CPU double",
                "drift-kernel-types blur, kernel-extended blur_grad",
            ),
        ],
    );
}

#[test]
fn a_custom_op_takes_its_inputs_and_then_its_attributes() {
    let custom =
        |chain: &str| format!("PD_BUILD_OP(blur).Outputs({{\"out\"}}){chain}.SetKernelFn(PD_KERNEL(Blur));");
    let plain = r#".Inputs({"x"}).Attrs({"axis: int"})"#;
    table_of(
        "ops/blur.cc",
        &[],
        custom,
        &[
            (plain, r#".Attrs({"axis:int"}).Inputs({"x"})"#, ""),
            (
                plain,
                r#".Inputs({"x"}).Attrs({"axis: int", "sizes: std::vector<int>"})"#,
                "op-param-added-required blur",
            ),
            (
                plain,
                r#".Inputs({paddle::Optional("x")}).Attrs({"axis: int64_t"})"#,
                "op-param-widened blur, op-param-widened blur",
            ),
            (plain, r#".Inputs({paddle::Vec("x")}).Attrs({"axis: int"})"#, "op-param-retyped blur"),
            (
                r#".Inputs({"x"}).SetInplaceMap({{"x", "out"}})"#,
                r#".Inputs({"x"})"#,
                "op-inplace-removed blur",
            ),
            (plain, ".Inputs(inputs())", "op-registration-unverified blur"),
        ],
    );
    let with_gradient = custom(plain) + r#"PD_BUILD_GRAD_OP(blur).Inputs({paddle::Grad("out")});"#;
    table("ops/blur.cc", &[], &[(&with_gradient, &custom(plain), "op-backward-removed blur")]);
}

#[test]
fn an_alias_of_a_type_is_that_type() {
    let with = |aliases: &str| format!("{aliases}\n{}", kernels("blur CPU half"));
    table(
        CPU,
        &[],
        &[
            (
                &kernels("blur CPU phi::float16"),
                &with("typedef phi::dtype::float16 own; using half = own;"),
                "",
            ),
            (
                &with("using half = float16;"),
                &with("using half = float16; void f() { using half = int; }"),
                "",
            ),
            (
                &with("using half = float16;"),
                &with("using half = bfloat16;"),
                "kernel-extended blur, kernel-type-removed blur",
            ),
        ],
    );
}
