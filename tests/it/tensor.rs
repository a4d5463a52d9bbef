//! `opgate tensor`. scripts/compare_with_numpy.py checks every type and order against NumPy itself.

use opgate::tensor::{Loaded, TensorFile};
use proptest::prelude::*;

use crate::support::npy::{counting, floats, npy, npz, with_header};
use crate::support::{Project, Run, opgate_in};

fn tensor(name: &str, content: &[u8], args: &[&str]) -> Run {
    let dir = tempfile::tempdir().unwrap();
    std::fs::write(dir.path().join(name), content).unwrap();
    Run::of(opgate_in(dir.path()).arg("tensor").args(args))
}

fn elements(done: Run) -> String {
    done.exits(0).stdout.rsplit("\n\n").next().unwrap().split_whitespace().collect()
}

#[test]
fn ranges_and_summary_are_of_the_slice() {
    let values = [0.1, -0.5, 0.0, f32::NAN, f32::INFINITY, 2.4, 9.0, 9.0, 9.0, 9.0, 9.0, 9.0];
    let done = tensor("a.npy", &floats(&[2, 6], &values), &["a.npy[0, :]", "-r", "[-0.1, 0.1]", "-s"]);
    insta::assert_snapshot!(done.exits(0).stdout, @"
    a.npy[0, :]
      dtype: float32
      shape: (6,)
      in [-0.1, 0.1]: 2 of 6 (33.33%), marked *

      nan  negative  zero  positive  +inf  total
        1         1     1         2     1      6
       min  max            mean            std
      -0.5  2.4  0.500000024214  1.12026786542

    [ 0.1*, -0.5 ,  0.0*,  nan ,  inf ,  2.4 ]
    ");
}

#[test]
fn ranges_are_a_union_however_many_there_are() {
    let many = (0..20).map(|at| format!("[{0}, {0}]", 2 * at)).collect::<Vec<_>>().join(",");
    for (ranges, count) in
        [("[[0, 9], [2, 3], [9, 11.5], [30, 20], [98, inf]]", 14), ("0.5,1.5", 1), (&many, 20)]
    {
        tensor("a.npy", &counting(&[100]), &["a.npy", "-r", ranges]).says(&format!(": {count} of 100 "));
    }
    let large = npy("<i8", &[1], &((1i64 << 60) + 1).to_le_bytes());
    tensor("a.npy", &large, &["a.npy", "-r", &format!("0,{}", 1i64 << 60)]).says(": 0 of 1 ");
}

#[test]
fn every_kind_of_element_is_read_in_both_byte_orders() {
    let one_and_a_half_x87 = (0x3fff_c000_0000_0000_0000_u128).to_le_bytes();
    let cases: [(&str, &[u8], &str); 9] = [
        ("b1", &[1], "True"),
        ("i1", &[0xff], "-1"),
        ("i2", &(-300i16).to_le_bytes(), "-300"),
        ("i8", &(i64::MIN + 1).to_le_bytes(), "-9223372036854775807"),
        ("u8", &u64::MAX.to_le_bytes(), "18446744073709551615"),
        ("f2", &0x2e66u16.to_le_bytes(), "0.1"),
        ("f8", &1e-7f64.to_le_bytes(), "1e-7"),
        ("f16", &one_and_a_half_x87, "1.5"),
        ("c8", &[(-2f32).to_le_bytes(); 2].concat(), "-2.0-2.0j"),
    ];
    for (code, bytes, text) in cases {
        let reversed: Vec<u8> = bytes.iter().rev().copied().collect();
        for file in [npy(&format!("<{code}"), &[1], bytes), npy(&format!(">{code}"), &[1], &reversed)] {
            let done = tensor("a.npy", &file, &["a.npy", "-s"]);
            assert!(code == "b1" || done.stdout.contains(&format!("{text}  {text}")), "{done:?}");
            assert_eq!(elements(done), format!("[{text}]"));
        }
    }
}

#[test]
fn fortran_order_and_archives_slice_like_any_other() {
    let fortran = with_header("{'descr':'|u1','fortran_order':True,'shape':(2L,3L)}", &[0, 3, 1, 4, 2, 5]);
    assert_eq!(elements(tensor("a.npy", &fortran, &["a.npy[::-1, 1:]"])), "[[4,5],[1,2]]");
    for is_compressed in [false, true] {
        let archive = npz(&[("bias", &counting(&[9000])), ("w", &fortran)], is_compressed);
        assert_eq!(elements(tensor("a.npz", &archive, &["a.npz:w[..., -1, None]"])), "[[2],[5]]");
        assert_eq!(elements(tensor("a.npz", &archive, &["a.npz:bias[::-4000]"])), "[8999,4999,999]");
        tensor("a.npz", &archive, &["a.npz"]).exits(0).says("bias: int32 (9000,)\n  w: uint8 (2, 3)");
        tensor("a.npz", &archive, &["a.npz:x"]).exits(2).says("one of `bias`, `w`");
        tensor("a.npz", &archive, &["a.npz", "-s"]).exits(2).says("one of `bias`, `w`");
    }
}

#[test]
fn a_header_may_be_spelt_in_any_way_that_numpy_reads() {
    for descr in ["'float32'", "'<f'", "u'=f4'", "\"single\""] {
        let header = format!("{{'shape': (1,), 'descr': {descr}, 'fortran_order': False}}");
        assert_eq!(
            elements(tensor("a.npy", &with_header(&header, &1.5f32.to_le_bytes()), &["a.npy"])),
            "[1.5]"
        );
    }
    for shape in ["(1)", "(,)"] {
        let header = format!("{{'descr': '?', 'fortran_order': False, 'shape': {shape}}}");
        tensor("a.npy", &with_header(&header, &[1]), &["a.npy"]).exits(2).says("not a dictionary");
    }
    tensor("a.npz", &npz(&[("x", &counting(&[1]))], false), &["a.npz:x.npy"]).exits(0).says("[0]");
    let second = counting(&[2]);
    let note = format!("not read: {} B after this array", second.len());
    tensor("a.npy", &[counting(&[1]), second].concat(), &["a.npy"]).exits(0).says(&note);
}

#[test]
fn a_whole_array_is_held_against_its_checksum() {
    for is_compressed in [false, true] {
        let mut archive = npz(&[("x", &counting(&[9000]))], is_compressed);
        tensor("a.npz", &archive, &["a.npz", "-s"]).exits(0).says("8999");
        let entry = archive.windows(4).rposition(|mark| mark == b"PK\x01\x02").unwrap();
        archive[entry + 16] ^= 1;
        tensor("a.npz", &archive, &["a.npz", "-s"]).exits(2).says("checksum");
    }
}

#[test]
fn a_large_array_is_shortened_around_its_ends_or_an_index() {
    let file = counting(&[3000]);
    assert_eq!(elements(tensor("a.npy", &file, &["a.npy"])), "[0,1,2,...,2997,2998,2999]");
    let done = tensor("a.npy", &file, &["a.npy", "--at", "[-2000]", "-r", "0,9"]);
    let done = done.says("at [1000]: 1000").says("showing: [997:1004]").says("10 of 3000");
    assert_eq!(elements(done), "[...,997,998,999,1000,1001,1002,1003,...]");
    assert_eq!(elements(tensor("a.npy", &file, &["a.npy", "-a"])).split(',').count(), 3000);
    tensor("a.npy", &file, &["a.npy", "--at", "3000"]).exits(2).says("out of bounds");
    tensor("a.npy", &file, &["a.npy", "--at", "1,1"]).exits(2).says("one index for each axis");
    assert!(tensor("a.npy", &counting(&[2; 16]), &["a.npy"]).exits(0).stdout.len() < 50_000);
}

/// Reading all of this sparse file would take many minutes.
#[test]
fn a_small_slice_of_a_huge_file_reads_only_what_it_needs() {
    let project = Project::new();
    project.write("a.npy", npy("<f4", &[1 << 18, 1 << 18], &[]));
    std::fs::File::options()
        .write(true)
        .open(project.path("a.npy"))
        .unwrap()
        .set_len((1 << 38) + 128)
        .unwrap();
    assert_eq!(elements(project.opgate(&["pt", "a.npy[::100000, -1]", "-s"])), "[0.0,0.0,0.0]");
    project.opgate(&["print_tensor", "a.npy"]).exits(0).says("(262144, 262144)");
}

#[test]
fn a_slice_is_saved_but_never_over_its_source() {
    let project = Project::new();
    project.write("a.npy", counting(&[3, 4]));
    project.opgate(&["tensor", "a.npy[1:, ::-2]", "-w", "b.npy"]).exits(0).says("saved: b.npy (144 B)");
    assert_eq!(elements(project.opgate(&["tensor", "b.npy"])), "[[7,5],[11,9]]");
    project.opgate(&["tensor", "a.npy[0]", "-w", "./a.npy"]).exits(2).says("would replace");
    assert_eq!(std::fs::read(project.path("a.npy")).unwrap(), counting(&[3, 4]));
}

#[test]
fn a_number_picks_the_merge_base_or_head() {
    let project = Project::new();
    let commit = |value| {
        project.write("golden/a.npy", floats(&[], &[value]));
        project.commit(&[]);
    };
    commit(1.0);
    project.git(&["branch", "change"]);
    commit(2.0);
    project.git(&["checkout", "-q", "change"]);
    commit(3.0);
    project.write("golden/a.npy", floats(&[], &[4.0]));
    let run = |args: &[&str]| Run::of(opgate_in(&project.path("golden")).arg("pt").args(args));
    assert_eq!(elements(run(&["a.npy", "-n", "0"])), "1.0");
    assert_eq!(elements(run(&["../golden/a.npy", "-n", "1", "--head", "HEAD"])), "3.0");
    assert_eq!(elements(run(&["a.npy", "-n", "1"])), "4.0");
    assert_eq!(elements(run(&["golden/a.npy", "-n", "0", "--repo", "..", "--base", "change"])), "3.0");
    run(&["golden/a.npy[None]", "-n", "1", "--repo", "..", "-w", "a.npy"]).exits(2).says("would replace");
    run(&["a.npy", "-n", "2"]).exits(2).says("0 for base or 1 for head");
    run(&["b.npy", "-n", "0"]).exits(2).says("golden/b.npy: there is no such file at base");
    run(&["../../a.npy", "-n", "0"]).exits(2).says("outside the repository");
}

#[test]
fn what_cannot_be_read_is_refused_with_the_reason() {
    let whole = counting(&[10]);
    let archive = npz(&[("x", &whole)], true);
    let cases: [(&[u8], &str); 12] = [
        (&whole[..whole.len() - 1], "needs 40 bytes, but the file holds 39"),
        (&whole[..20], "ends inside its header"),
        (&npy("<f8", &[1 << 40], &[]), "needs 8796093022208 bytes"),
        (&npy("<f8", &[1; 65], &[0; 8]), "more than 64 axes"),
        (&npy("<f8", &[1 << 40, 0, 1 << 40], &[]), "a shape that no array can have"),
        (b"\x93NUMPY\x02\x00\xff\xff\xff\xff", "over the limit"),
        (&npy("|O", &[1], b"pickle"), "pickled"),
        (&npy("<U3", &[0], &[]), "the type `<U3`"),
        (&with_header(&"{(".repeat(4000), &[]), "not a dictionary"),
        (&archive[..archive.len() - 9], "cut short"),
        (b"version https://git-lfs.github.com/spec/v1\n", "Git LFS pointer"),
        (b"", "not a .npy or .npz file"),
    ];
    for (content, reason) in cases {
        assert_eq!(
            tensor("a.npy", content, &["a.npy"]).exits(2).says("error: a.npy: ").says(reason).stdout,
            ""
        );
    }
    tensor("a.npy", &whole, &["a.npy[0, 0]"]).exits(2).says("too many indices: the shape is (10,)");
    tensor("a.npy", &whole, &["a.npy[0"]).exits(2).says("expected a slice");
}

#[test]
fn a_key_cannot_speak_to_the_terminal_or_the_runner() {
    let archive = npz(&[("::error::x", &counting(&[1])), ("\x1b[2J##[group]", &counting(&[1]))], false);
    let listed = tensor("a.npz", &archive, &["a.npz"]).exits(0).stdout;
    assert!(!listed.contains('\x1b') && !listed.contains("##[") && !listed.contains(" ::"), "{listed}");
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: prop::test_runner::RngSeed::Fixed(1), cases: 1000, failure_persistence: None, ..Default::default() })]

    #[test]
    fn no_damage_makes_the_reader_panic(form in 0..3, damage: Vec<(prop::sample::Index, u8)>) {
        let mut bytes = counting(&[2, 3]);
        if form > 0 {
            bytes = npz(&[("x", &bytes)], form == 2);
        }
        for (at, byte) in damage.into_iter().take(2) {
            *at.get_mut(&mut bytes) = byte;
        }
        if let Ok(mut file) = TensorFile::from_bytes(bytes) {
            for key in file.keys() {
                if let (Ok(_), Ok(array)) = (file.header(&key), file.take(&key).and_then(Loaded::new)) {
                    prop_assert_eq!(array.difference(&array).map(|found| found.changed), Some(0));
                }
            }
        }
    }
}
