//! `opgate tensor` with two files or two revisions. scripts/compare_with_numpy.py checks the figures against NumPy.

use crate::support::npy::{counting, floats, npy, npz, with_header};
use crate::support::{Project, Run, opgate_in};

/// The files are called `a` and `b`, with the extension that their content calls for.
fn compare(old: &[u8], new: &[u8], line: &str) -> Run {
    let dir = tempfile::tempdir().unwrap();
    for (stem, content) in [("a", old), ("b", new)] {
        let extension = if content.starts_with(b"PK") { "npz" } else { "npy" };
        std::fs::write(dir.path().join(format!("{stem}.{extension}")), content).unwrap();
    }
    Run::of(opgate_in(dir.path()).arg("tensor").args(opgate::syntax::split(line)))
}

fn vector(values: &[f32]) -> Vec<u8> {
    floats(&[values.len()], values)
}

#[test]
fn special_values_are_the_same_or_the_worst() {
    let (nan, inf) = (f32::NAN, f32::INFINITY);
    let old = vector(&[nan, inf, 0.0, 0.0, inf, 4.0, nan]);
    let new = vector(&[-nan, inf, -0.0, 3.0, -inf, 5.0, 1.0]);
    insta::assert_snapshot!(compare(&old, &new, "a.npy b.npy").exits(1).stdout, @"
    old: a.npy
    new: b.npy
      dtype: float32
      shape: (7,)
      differ: 4 of 7 values (57.14%), 2 from or to NaN or infinity
      region: [3:7]
      largest absolute difference: 3.0 at [3] (0.0 -> 3.0)
      largest relative difference: 0.25 at [5] (4.0 -> 5.0)
      not counted: 1 where only the sign of a zero changed

      index  old   new  absolute  relative
        [4]  inf  -inf         -         -
        [6]  nan   1.0         -         -
        [3]  0.0   3.0       3.0         -
        [5]  4.0   5.0       1.0      0.25
    ");
    compare(&old, &new, "a.npy[:3] b.npy").exits(0).says("differ: 0 of 3 values\n");
    compare(&old, &new, "a.npy b.npy --atol 1e300").exits(1).says("differ: 2 of 7");
}

#[test]
fn the_tolerance_is_inclusive_and_relative_to_the_old_value() {
    let (old, new) = (vector(&[4.0]), vector(&[5.0]));
    for (flags, status) in [
        ("--atol 1", 0),
        ("--atol 0.99", 1),
        ("--rtol 0.25", 0),
        ("--rtol 0.2", 1),
        ("--atol 0.5 --rtol 0.125", 0),
    ] {
        compare(&old, &new, &format!("a.npy b.npy {flags}")).exits(status);
    }
    compare(&old, &new, "b.npy a.npy --rtol 0.2")
        .exits(0)
        .says("not counted: 1 within atol 0.0 and rtol 0.2, by up to 1.0 at [0] (5.0 -> 4.0)");
    compare(&npz(&[("x", &old)], true), &npz(&[("x", &new)], true), "a.npz b.npz --atol 1")
        .exits(0)
        .says("1 the same (1 of them only within atol 1.0 and rtol 0.0)");
}

#[test]
fn every_kind_of_element_has_its_own_difference() {
    let signed = |value: i64| npy("<i8", &[1], &value.to_le_bytes());
    let complex = |parts: [f32; 2]| npy("<c8", &[1], &parts.map(f32::to_le_bytes).concat());
    let cases = [
        (signed(i64::MAX), signed(i64::MAX - 1), "1 at [0] (9223372036854775807 -> 9223372036854775806)"),
        (signed(i64::MIN), npy(">u8", &[1], &[0xff; 8]), "27670116110564327423 at [0]"),
        (signed((1 << 53) + 1), npy("<f8", &[1], &2f64.powi(53).to_le_bytes()), "1.0 at [0]"),
        (npy("|b1", &[1], &[0]), npy("|b1", &[1], &[1]), "1 at [0] (False -> True)"),
        (complex([1.0, 1.0]), complex([4.0, -3.0]), "5.0 at [0] (1.0+1.0j -> 4.0-3.0j)"),
        (floats(&[], &[1.0]), floats(&[], &[2.0]), "1.0 at [] (1.0 -> 2.0)"),
    ];
    for (old, new, largest) in cases {
        compare(&old, &new, "a.npy b.npy").exits(1).says(&format!("largest absolute difference: {largest}"));
    }
}

#[test]
fn type_and_shape_count_but_storage_does_not() {
    let plain = npy("<i2", &[2, 2], &[1, 0, 2, 0, 3, 0, 4, 0]);
    let other = with_header("{'descr':'>i2','fortran_order':True,'shape':(2,2)}", &[0, 1, 0, 3, 0, 2, 0, 4]);
    compare(&plain, &npz(&[("x", &other)], true), "a.npy b.npz").exits(0).says("differ: 0 of 4");
    compare(&counting(&[2]), &vector(&[0.0, 1.0]), "a.npy b.npy")
        .exits(1)
        .says("dtype: int32 -> float32")
        .says("differ: 0 of 2");
    let (short, long) = (counting(&[2, 3]), counting(&[4, 3]));
    compare(&short, &long, "a.npy b.npy").exits(1).says("(2, 3) -> (4, 3)").says("the slice [:2, :3] takes");
    compare(&short, &long, "a.npy b.npy[:2, :3]").exits(0).says("old: a.npy[:2, :3]");
    compare(&short, &long, "a.npy b.npy[3]").exits(2).says("a.npy: index 3 is out of bounds");
    compare(&counting(&[0, 3]), &counting(&[0, 3]), "a.npy b.npy").exits(0).says("differ: 0 of 0");
}

#[test]
fn the_list_is_bounded_and_keeps_the_first_of_equals() {
    let zeros = npy("<i4", &[500, 100], &vec![0; 200_000]);
    let listed = |new: &[u8], flags: &str| {
        let done = compare(&zeros, new, &format!("a.npy b.npy {flags}")).exits(1);
        let rows = done.stdout.lines().map(str::trim).filter(|line| line.starts_with('['));
        rows.map(|row| row.split_inclusive(']').next().unwrap().to_owned()).collect::<Vec<_>>()
    };
    let rising = counting(&[500, 100]);
    assert_eq!(listed(&rising, "--limit 2"), ["[499, 99]", "[499, 98]"]);
    assert_eq!(listed(&npy("<i4", &[500, 100], &vec![1; 200_000]), "--limit 2"), ["[0, 0]", "[0, 1]"]);
    assert_eq!((listed(&rising, "").len(), listed(&rising, "--limit 0").len()), (10, 0));
    compare(&zeros, &rising, "a.npy b.npy").says("(>99.99%)").says("and 49989 more");
}

#[test]
fn archives_are_compared_array_by_array() {
    let (one, text) = (counting(&[1]), |letter: u8| npy("<U1", &[1], &[letter, 0, 0, 0]));
    let old = npz(&[("gone", &one), ("names", &text(b'a')), ("same", &one), ("w", &vector(&[1.0]))], true);
    let new = |letter| {
        npz(&[("names", &text(letter)), ("new", &one), ("same", &one), ("w", &vector(&[3.0]))], false)
    };
    insta::assert_snapshot!(compare(&old, &new(b'a'), "a.npz b.npz --limit 0").exits(1).stdout, @"
    old: a.npz
    new: b.npz
      arrays: 1 changed, 1 added, 1 removed, 2 the same

      gone: removed, was int32 (1,)
      new: added, as int32 (1,)
      w: 1 of 1 values differ, by up to 2.0

    w
      dtype: float32
      shape: (1,)
      differ: 1 of 1 values (100.00%)
      region: [0:1]
      largest absolute difference: 2.0 at [0] (1.0 -> 3.0)
      largest relative difference: 2.0 at [0] (1.0 -> 3.0)
    ");
    compare(&old, &new(b'b'), "a.npz b.npz").exits(2).says("names: not compared: a.npz: ").says("w: 1 of 1");
    for (line, status, fact) in [
        ("a.npz a.npz", 0, "arrays: 4 the same"),
        ("a.npz b.npz:same[0]", 0, "old: a.npz:same[0]"),
        ("a.npz:gone b.npz:new", 0, "differ: 0 of 1"),
        ("a.npz:gone b.npz", 1, "removed, was int32 (1,)"),
        ("a.npz:new b.npz", 1, "added, as int32 (1,)"),
        ("a.npz:typo b.npz", 2, "a.npz: there is no array `typo`"),
        ("a.npz:w b.npz:gone", 2, "b.npz: there is no array `gone`"),
        ("a.npz[0] b.npz", 2, "no array is named"),
    ] {
        compare(&old, &new(b'a'), line).exits(status).says(fact);
    }
    compare(&old, &one, "a.npz:same b.npy").exits(0).says("new: b.npy\n");
}

#[test]
fn what_was_not_compared_never_passes() {
    let long_double = |last: u128| npy("<f16", &[], &(0x3fff_8000_0000_0000_0000 + last).to_le_bytes());
    compare(&long_double(0), &long_double(1), "a.npy b.npy").exits(2).says("not compared: long doubles");
    compare(&long_double(0), &long_double(1), "a.npy b.npy --rtol 1e-9").exits(0);

    let [old, new] = [1.0, 2.0].map(|value| [counting(&[2]), vector(&[value])].concat());
    compare(&old, &new, "a.npy b.npy").exits(2).says("the data after this array differs");
    compare(&old, &old, "a.npy b.npy").exits(0);

    let archive = npz(&[("x", &counting(&[9000]))], false);
    let mut damaged = archive.clone();
    damaged[archive.windows(4).rposition(|mark| mark == b"PK\x01\x02").unwrap() + 16] ^= 1;
    for line in ["a.npz b.npz", "a.npz:x b.npz", "a.npz:x[::-1] b.npz"] {
        compare(&archive, &damaged, line).exits(2).says("b.npz: cannot read the array").says("checksum");
    }
}

#[test]
fn options_that_do_not_fit_are_refused() {
    let file = counting(&[2]);
    for (line, reason) in [
        ("a.npy b.npy -s", "-s is for looking into one file"),
        ("a.npy b.npy -a", "-a is for"),
        ("a.npy b.npy -r 0,1", "-r is for"),
        ("a.npy b.npy --at 0", "--at is for"),
        ("a.npy --base main -w c.npy", "-w is for"),
        ("a.npy --atol 1", "--atol is only for a comparison"),
        ("a.npy -n 0 --limit 1", "--limit is only for"),
        ("a.npy b.npy --base main", "two are named"),
        ("a.npy --diff -n 0", "-n picks one version"),
        ("a.npy --head main", "--base"),
        ("a.npy b.npy --rtol -1e-5", "not negative"),
        ("a.npy b.npy --atol nan", "finite"),
        ("a.npy b.npy --limit 1001", "1000"),
        ("a.npy -r 0,1 2", "expected a file to compare with"),
        ("a.npy c.npy", "c.npy: cannot read the file"),
    ] {
        assert_eq!(compare(&file, &file, line).exits(2).says(reason).stdout, "");
    }
}

#[test]
fn a_base_compares_the_merge_base_with_the_work_tree_or_head() {
    let project = Project::new();
    let commit = |value| {
        project.write("golden/a.npy", vector(&[value]));
        project.commit(&[]);
    };
    project.write("golden/gone.npz", npz(&[("x", &counting(&[1]))], true));
    project.write("golden/pointer.npy", "version https://git-lfs.github.com/spec/v1\n");
    commit(1.0);
    project.git(&["branch", "change"]);
    commit(2.0);
    project.git(&["checkout", "-q", "change"]);
    commit(3.0);
    project.write("golden/a.npy", vector(&[4.0]));
    project.write("golden/new.npy", vector(&[4.0]));
    project.remove("golden/gone.npz");
    for (line, status, fact) in [
        ("a.npy --base main", 1, "(1.0 -> 4.0)"),
        ("a.npy --diff", 1, "new: a.npy in the work tree"),
        ("a.npy --base main --head HEAD", 1, "(1.0 -> 3.0)"),
        ("golden/a.npy --base HEAD --repo ..", 1, "(3.0 -> 4.0)"),
        ("a.npy --base HEAD --head HEAD", 0, "old: a.npy at the merge base ("),
        ("new.npy --diff", 1, "added, as float32 (1,)"),
        ("gone.npz --diff", 1, "x: removed, was int32 (1,)"),
        ("typo.npy --diff", 2, "typo.npy: there is no such file at base or at head"),
        ("pointer.npy --diff", 2, "error: pointer.npy at the merge base ("),
        ("a.npy --base nowhere", 2, "nowhere"),
    ] {
        let words = line.split(' ');
        Run::of(opgate_in(&project.path("golden")).arg("tensor").args(words)).exits(status).says(fact);
    }
}

#[test]
fn a_key_cannot_speak_to_the_terminal_or_the_runner() {
    let archive =
        |value| npz(&[("::error::x", &vector(&[value])), ("\x1b[2J\n##[group]", &vector(&[value]))], false);
    let text = compare(&archive(1.0), &archive(2.0), "a.npz b.npz").exits(1).stdout;
    assert!(!text.contains('\x1b') && !text.contains("##["), "{text}");
    assert!(!text.lines().any(|line| line.trim_start().starts_with("::")), "{text}");
}
