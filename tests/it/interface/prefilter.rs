//! The search of a file's text finds every name that its summary uses.

use std::path::Path;

use opgate::surface::python::uses_that_the_prefilter_misses;

fn misses(bytes: Vec<u8>) -> Vec<String> {
    uses_that_the_prefilter_misses(bytes, &["_C_ops"])
}

#[test]
fn unusual_spellings_are_found() {
    for text in [
        "from . import (a,\n  b as c)\nx = a \\\n  . d",
        "from .m import \\\n *",
        "import m\nfor n in dir (m): globals()[n] = getattr(m, n)",
        "import m\nfor n in (m.\n__all__): globals()[n] = 1",
        "from m import \u{b5}\ndef f(x=\u{b5}, y=\u{fb01}le): ...",
        "import m\nx = getattr(m, 'a' 'b')\ny = getattr(m, '\\x61')",
        "from m import A as B\nB.x = 1\nsetattr(B, 'y', 2)",
        "_T = {'a' 'b': '.m'}\ndef __getattr__(n): return _T[n]",
        "from p._C_ops import a as b\ndef f(x): return b(x)",
    ] {
        assert_eq!(misses(text.into()), [""; 0], "{text}");
    }
}

/// `CORPUS` holds folders, as `PATH` does.
#[test]
#[ignore = "needs folders of Python"]
fn every_use_in_a_corpus_is_found() {
    fn check(path: &Path) -> usize {
        if path.is_dir() && !path.is_symlink() {
            return std::fs::read_dir(path).unwrap().map(|entry| check(&entry.unwrap().path())).sum();
        }
        let is_python =
            path.is_file() && path.extension().is_some_and(|ending| ending == "py" || ending == "pyi");
        if is_python {
            assert_eq!(misses(std::fs::read(path).unwrap()), [""; 0], "{}", path.display());
        }
        usize::from(is_python)
    }
    let count_all =
        || std::env::split_paths(&std::env::var_os("CORPUS").unwrap()).map(|top| check(&top)).sum();
    let count: usize = opgate::threads::run(|| Ok(count_all())).unwrap();
    assert!(count > 0);
}
