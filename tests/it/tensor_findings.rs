//! Findings about tracked tensor files, and the bot's views of them.

use clap::Parser;
use opgate::bot::tensors::{list_tensors, print_tensor};
use opgate::config::sources::SourceSettings;
use opgate::error::Result;
use opgate::findings::{self, Comparison, Finding};
use opgate::git::{self, Repo, Revision};
use opgate::tensor::PrintArgs;

use crate::support::Project;
use crate::support::npy::{counting, floats, npy, npz, with_header};

type Files<'a> = &'a [(&'a str, &'a [u8])];

/// A change from one set of files to another.
fn change(base: Files<'_>, head: Files<'_>) -> Project {
    let project = Project::new();
    base.iter().for_each(|(path, bytes)| project.write(path, bytes));
    project.commit(&[]);
    project.git(&["checkout", "-q", "-b", "change"]);
    base.iter().for_each(|(path, _)| project.remove(path));
    head.iter().for_each(|(path, bytes)| project.write(path, bytes));
    project.commit(&[]);
    project
}

fn with_comparison<T>(
    project: &Project,
    glob: &str,
    act: impl FnOnce(Comparison<'_>) -> opgate::error::Result<T>,
) -> opgate::error::Result<T> {
    let repo = Repo::open(project.root()).unwrap();
    let [base, head] =
        ["main", "change"].map(|name| Revision::commit(&repo, repo.resolve(name).unwrap()).unwrap());
    let settings = SourceSettings { tensors: vec![glob.to_owned()], ..SourceSettings::default() };
    let changes = git::changes(&base, &head).unwrap();
    let sources = opgate::sources::Sources::detect(&base, &head, &changes, &settings)?;
    act(Comparison { base: &base, head: &head, changes: &changes, sources: &sources, specs: None })
}

fn found(base: Files<'_>, head: Files<'_>) -> Vec<Finding> {
    with_comparison(&change(base, head), "*.np[yz]", findings::compare).unwrap().findings
}

/// Sorted, one to a line.
fn said(base: Files<'_>, head: Files<'_>) -> String {
    let line =
        |one: &Finding| format!("{} {} {:?}: {}\n", one.subject, one.rule.id, one.max_abs_diff, one.message);
    let mut lines: Vec<String> = found(base, head).iter().map(line).collect();
    lines.sort();
    lines.concat()
}

#[test]
fn each_kind_of_change_is_described() {
    let old = floats(&[2, 2], &[0.0, 0.5, 100.0, f32::NAN]);
    let large = |value: i64| npy("<i8", &[], &value.to_le_bytes());
    let base: Files<'_> = &[
        ("gone.npy", &counting(&[1])),
        ("large.npy", &large(i64::MAX)),
        ("nan.npy", &old),
        ("shape.npy", &old),
        ("type.npy", &counting(&[2])),
        ("values.npy", &old),
    ];
    let head: Files<'_> = &[
        ("large.npy", &large(i64::MAX - 1)),
        ("nan.npy", &floats(&[2, 2], &[0.0, f32::INFINITY, f32::NAN, f32::NAN])),
        ("new.npy", &floats(&[2], &[1.0, f32::NAN])),
        ("shape.npy", &floats(&[4], &[0.0, 0.5, 100.0, f32::NAN])),
        ("type.npy", &floats(&[2], &[0.0, 1.0])),
        ("values.npy", &floats(&[2, 2], &[0.25, 1.0, 102.0, f32::NAN])),
    ];
    insta::assert_snapshot!(said(base, head), @"
    gone.npy tensor-removed Some(inf): removed
    large.npy tensor-values-changed Some(1.0): 1 of 1 values changed; largest absolute difference 1 at `[]` (`9223372036854775807` to `9223372036854775806`); largest relative difference 1.0842e-19 at `[]`
    nan.npy tensor-non-finite-added None: 1 new NaN and 1 new infinity, the first at `[0, 1]`
    nan.npy tensor-values-changed Some(inf): 2 of 4 values changed, 2 from or to NaN or infinity
    new.npy tensor-added None: added, as `float32 (2,)`
    new.npy tensor-non-finite-added None: 1 new NaN, the first at `[1]`
    shape.npy tensor-shape-changed Some(inf): the shape was `(2, 2)` and is now `(4,)`
    type.npy tensor-type-changed None: the type was `int32` and is now `float32`
    values.npy tensor-values-changed Some(2.0): 3 of 4 values changed; largest absolute difference 2.0 at `[1, 0]` (`100.0` to `102.0`); largest relative difference 1.0 at `[0, 1]`
    ");
}

#[test]
fn the_same_values_stored_otherwise_or_elsewhere_give_nothing() {
    let plain = npy("<i2", &[2, 2], &[1, 0, 2, 0, 3, 0, 4, 0]);
    let other = with_header("{'descr':'>i2','fortran_order':True,'shape':(2,2)}", &[0, 1, 0, 3, 0, 2, 0, 4]);
    let (stored, deflated) = (npz(&[("x", &plain)], false), npz(&[("x", &other)], true));
    let base: Files<'_> = &[("a.npy", &plain), ("b.npz", &stored), ("c.npy", &plain), ("sub/d.npy", &plain)];
    let head: Files<'_> =
        &[("a.npy", &other), ("b.npz", &deflated), ("moved.npy", &plain), ("sub/d.npy", b"")];
    assert_eq!(said(base, head), "");
}

#[test]
fn an_archive_is_compared_array_by_array() {
    let (one, names) = (counting(&[1]), npy("<U1", &[1], b"a\0\0\0"));
    let old = npz(&[("gone", &one), ("names", &names), ("w", &one)], true);
    let new = npz(&[("names", &names), ("new", &one), ("w", &counting(&[2]))], true);
    insta::assert_snapshot!(said(&[("a.npz", &old)], &[("a.npz", &new)]), @"
    a.npz:gone tensor-removed Some(inf): removed
    a.npz:new tensor-added None: added, as `int32 (1,)`
    a.npz:w tensor-shape-changed Some(inf): the shape was `(1,)` and is now `(2,)`
    ");
}

#[test]
fn a_changed_file_that_cannot_be_compared_is_unverified() {
    let pointer =
        |id: &str| format!("version https://git-lfs.github.com/spec/v1\noid sha256:{id}\n").into_bytes();
    let whole = counting(&[4]);
    let archive = npz(&[("x", &whole)], false);
    let mut bad_checksum = archive.clone();
    bad_checksum[30 + "x.npy".len() + whole.len() - 1] ^= 1;
    let long_double = |last: u128| npy("<f16", &[], &(0x3fff_8000_0000_0000_0000 + last).to_le_bytes());
    let cases: [(&[u8], &[u8], &str); 6] = [
        (&pointer("1"), &pointer("2"), "Git LFS pointer"),
        (&whole, &whole[..whole.len() - 1], "at head"),
        (b"junk", &whole, "at base"),
        (&whole, &npy("|O", &[4], b""), "pickled"),
        (&archive, &bad_checksum, "checksum"),
        (&long_double(0), &long_double(1), "precision"),
    ];
    for (old, new, reason) in cases {
        let [finding] = &found(&[("a.npy", old)], &[("a.npy", new)])[..] else { panic!("{reason}") };
        assert_eq!(finding.class(), findings::Class::Unverified);
        assert!(finding.message.contains(reason), "{finding:?}");
    }
}

#[test]
fn a_change_to_a_second_array_of_one_file_is_unverified() {
    let [old, new] = [1.0, 2.0].map(|value| [counting(&[2]), floats(&[], &[value])].concat());
    assert!(
        said(&[("a.npy", &old)], &[("a.npy", &new)])
            .starts_with("a.npy tensor-unreadable None: the data after")
    );
}

#[test]
fn a_further_edit_is_a_new_finding_even_with_the_same_figures() {
    let old = floats(&[2], &[1.0, 1.0]);
    let edit = |second| found(&[("a.npy", &old)], &[("a.npy", &floats(&[2], &[9.0, second]))]).remove(0);
    assert_eq!(edit(2.0).message, edit(3.0).message);
    assert_ne!(edit(2.0).fingerprint(), edit(3.0).fingerprint());
    assert_eq!(edit(2.0).fingerprint(), edit(2.0).fingerprint());
}

#[test]
fn a_glob_that_matches_nothing_is_an_error() {
    let files: Files<'_> = &[("test/golden/deep/a.npy", &counting(&[1]))];
    let project = change(files, files);
    assert!(with_comparison(&project, "test/golden/**/*.npy", findings::compare).is_ok());
    let error = with_comparison(&project, "test/golden/*.npy", findings::compare).unwrap_err();
    assert!(error.message.contains("tensor source `test/golden/*.npy` matches nothing"));
}

fn reply(project: &Project, line: &str) -> Result<String> {
    #[derive(Parser)]
    struct Command {
        #[command(flatten)]
        args: PrintArgs,
    }
    let args = Command::parse_from(opgate::syntax::split(line)).args;
    with_comparison(project, "*.npy", |comparison| print_tensor(&args, comparison.base, comparison.head))
}

#[test]
fn a_comment_reads_only_git_writes_nothing_and_gets_a_bounded_reply() {
    let project = change(&[("a.npy", &counting(&[2]))], &[("a.npy", &counting(&[300, 300]))]);
    assert!(reply(&project, "pt a.npy -n 0").unwrap().ends_with("[0, 1]\n"));
    let all = reply(&project, "pt a.npy -a").unwrap();
    assert!(
        all.len() < 2000 && all.contains("too large to print whole") && all.ends_with("89999]]\n"),
        "{all}"
    );

    project.write("untracked.npy", counting(&[1]));
    let on_disk = project.path("a.npy").display().to_string();
    for path in ["untracked.npy", "../a.npy", ".git/HEAD", &on_disk] {
        assert!(reply(&project, &format!("pt {path}")).unwrap_err().message.contains("no such file"));
    }
    let target = project.path("out.npy");
    assert!(reply(&project, &format!("pt a.npy -w {}", target.display())).is_err() && !target.exists());
}

#[test]
fn a_comment_compares_base_and_head_or_two_files() {
    let (old, new) = (floats(&[2], &[1.0, 2.0]), floats(&[2], &[1.0, 2.5]));
    let project = change(&[("a.npy", &old), ("gone.npy", &old)], &[("a.npy", &new), ("b.npy", &old)]);
    project.write("a.npy", "what is on disk plays no part");
    insta::assert_snapshot!(reply(&project, "tensor a.npy --diff").unwrap(), @"
    old: a.npy at base
    new: a.npy at head
      dtype: float32
      shape: (2,)
      differ: 1 of 2 values (50.00%)
      region: [1:2]
      largest absolute difference: 0.5 at [1] (2.0 -> 2.5)
      largest relative difference: 0.25 at [1] (2.0 -> 2.5)

      index  old  new  absolute  relative
        [1]  2.0  2.5       0.5      0.25
    ");
    for (line, fact) in [
        ("a.npy b.npy", "0.5 at [1] (2.5 -> 2.0)"),
        ("a.npy gone.npy -n 0", "differ: 0 of 2"),
        ("a.npy[:1] --diff", "differ: 0 of 1"),
        ("a.npy --diff --rtol 0.25", "differ: 0 of 2"),
        ("b.npy --diff", "added, as float32 (2,)"),
        ("gone.npy --diff", "removed, was float32 (2,)"),
    ] {
        let text = reply(&project, &format!("tensor {line}")).unwrap();
        assert!(text.contains(fact), "{line}\n{text}");
    }
    project.write("untracked.npy", &old);
    let on_disk = project.path("b.npy").display().to_string();
    for path in ["untracked.npy", "../b.npy", &on_disk] {
        for line in [format!("tensor a.npy {path}"), format!("tensor {path} --diff")] {
            assert!(reply(&project, &line).unwrap_err().message.contains("no such file"), "{line}");
        }
    }
    assert!(reply(&project, "tensor a.npy --diff -w out.npy").unwrap_err().message.starts_with("-w is for"));
}

#[test]
fn a_comparison_in_a_comment_is_bounded_and_still_counts_everything() {
    let keys: Vec<String> = (0..300).map(|at| format!("{at:03}\n{}", "é".repeat(at))).collect();
    let archive = |value: f32| {
        let array = floats(&[50], &[value; 50]);
        npz(&keys.iter().map(|key| (key.as_str(), array.as_slice())).collect::<Vec<_>>(), false)
    };
    let project = change(
        &[("a.npy", &counting(&[1])), ("a.npz", &archive(1.0))],
        &[("a.npy", &counting(&[1])), ("a.npz", &archive(2.0))],
    );
    let text = reply(&project, "tensor a.npz --diff --limit 1000").unwrap();
    assert!(text.len() <= 30_000 && text.ends_with("or lower --limit\n"), "{text}");
    for fact in ["arrays: 300 changed", "  001\\né: 50 of 50 values differ", "  and 200 more\n"] {
        assert!(text.contains(fact), "{fact}\n{text}");
    }
}

#[test]
fn an_integer_that_loses_a_digit_as_a_float_has_changed() {
    let old = npy("<i8", &[], &((1i64 << 53) + 1).to_le_bytes());
    let new = npy("<f8", &[], &2f64.powi(53).to_le_bytes());
    let said = said(&[("a.npy", &old)], &[("a.npy", &new)]);
    assert!(said.contains("tensor-values-changed Some(1.0): 1 of 1 values changed"), "{said}");
}

#[test]
fn tensors_are_listed_changed_ones_first_and_by_size() {
    let (small, large) = (counting(&[1]), counting(&[1000]));
    let archive = npz(&[("x", &small), ("y", &small)], false);
    let project = change(
        &[("a.npy", &small), ("b.npy", &small), ("c.npy", &small)],
        &[("a.npy", &small), ("b.npy", &large), ("d.npz", &archive)],
    );
    let list = |size: Option<&str>| {
        let size = size.map(|size| size.parse().unwrap());
        with_comparison(&project, "*.npy", |comparison| list_tensors(&comparison, size.as_ref())).unwrap()
    };
    insta::assert_snapshot!(list(None), @"
    changed      4.0 kB  b.npy  int32 (1000,)
    removed        73 B  c.npy  int32 (1,)
    added         340 B  d.npz  arrays: x, y
    unchanged      73 B  a.npy  int32 (1,)
    ");
    assert_eq!(list(Some(">1kB")).lines().count(), 1);
    assert!(list(Some(">1MB")).starts_with("No changed or tracked tensor file"));
}
