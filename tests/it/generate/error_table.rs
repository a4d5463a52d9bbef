//! `opgate error-table`, with servers on loopback.

use std::io::{Read, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::{Arc, Barrier};

use serde_json::{Value, json};

use crate::support::Project;

pub const HEADER: &str = r#"#define OTHER 1 /**< Not a code */
enum __device_builtin__ cudaMode { cudaModeFast = 1 << 40 };
/** CUDA error types */
enum __device_builtin__ cudaError
{
    /**
     * All is well (see
     * ::cudaPeek()).
     */
    cudaSuccess = 0,
    /**
     * \deprecated
     * Set \p flag in \ref ::cudaProp::slow "the slow
     * mode", or ::cudaProp::fast.
     */
    cudaErrorOld = 0x10u,
    cudaErrorNext, ///< One more.
    cudaErrorAlias = cudaErrorOld /**< The same. */

    /** The last. */
    , cudaErrorBase = (10000)
};
"#;

pub const PAGE: &str = r#"<!DOCTYPE html><html><body><dl><dt>enum cudaMode</dt><dd><div class="enum-members">
<dl class="enumerator"><dt><span class="enum-member-name-def">cudaModeFast = <span>1</span></span></dt><dd>No.</dd></dl></div></dd>
<dt>enum cudaError</dt><dd><div class="section"><p>CUDA error types</p></div>
<div class="enum-members"><h6>Values</h6><dl class="enumerator">
<dt><span class="enum-member-name-def">cudaSuccess = <span class="ph ph apiData">0</span></span></dt>
<dd> A wrapped
    line &amp; <a class="xref" href="x">cudaPeek</a>(), <tt>x &lt; 1</tt>. </dd>
<dt><span class="enum-member-name-def">cudaErrorOld = <span class="ph ph apiData">0x7f</span></span></dt>
<dd>Was.<h6 class="deprecated_header">Deprecated</h6><p>One.</p><p>Two<br>three.</p></dd>
</dl></div></dd></dl></body></html>"#;

fn codes(sources: &[&str]) -> Value {
    let project = Project::new();
    let names: Vec<_> = (0..sources.len()).map(|index| index.to_string()).collect();
    names.iter().zip(sources).for_each(|(name, text)| project.write(name, text));
    let run =
        project.opgate(&["error-table", "--schema", "external", "--format", "json", "-u", &names.join(",")]);
    let tables = run.exits(0).json()["tables"].take();
    let rows = |table: &Value| -> Vec<_> {
        let row = |code: &Value| json!([table["library"], code["code"], code["name"], code["message"]]);
        table["codes"].as_array().unwrap().iter().map(row).collect()
    };
    tables.as_array().unwrap().iter().flat_map(rows).collect()
}

/// Answers every request with `answer`, and gives its address.
fn serve(answer: impl Fn(&mut TcpStream) + Send + 'static) -> String {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = format!("http://{}/page.html", listener.local_addr().unwrap());
    std::thread::spawn(move || {
        for mut stream in listener.incoming().flatten() {
            let _ = stream.read(&mut [0; 4096]);
            answer(&mut stream);
        }
    });
    address
}

fn reply(stream: &mut TcpStream, status: &str, body: &str) {
    let _ = write!(
        stream,
        "HTTP/1.1 {status}\r\nContent-Length: {}\r\nConnection: close\r\n\r\n{body}",
        body.len()
    );
}

#[test]
fn a_header_gives_each_member_with_its_comment() {
    let expected = json!([
        ["CUDA", 0, "cudaSuccess", "All is well (see cudaPeek())."],
        ["CUDA", 16, "cudaErrorOld", "Set flag in the slow mode, or cudaProp::fast."],
        ["CUDA", 17, "cudaErrorNext", "One more."],
        ["CUDA", 16, "cudaErrorAlias", "The same."],
        ["CUDA", 10000, "cudaErrorBase", "The last."],
    ]);
    assert_eq!(codes(&[HEADER]), expected);
    let one_line = codes(&["enum e { cudaSuccess, /** Bad. */ cudaErrorBad };"]);
    assert_eq!([&one_line[0][3], &one_line[1][3]], ["", "Bad."]);
    assert_eq!(codes(&[&format!("\u{feff}{}", HEADER.replace('\n', " \r\n"))]), expected);
}

#[test]
fn a_page_gives_plain_text_with_no_words_glued() {
    let expected = json!([
        ["CUDA", 0, "cudaSuccess", "A wrapped line & cudaPeek(), x < 1."],
        ["CUDA", 127, "cudaErrorOld", "Was. One. Two three."],
    ]);
    assert_eq!(codes(&[PAGE]), expected);
    assert_eq!(codes(&[&PAGE.replace("cudaSuccess", "fine")])[0][2], "fine");
}

#[test]
fn each_library_has_its_own_shape_and_a_header_supplies_missing_numbers() {
    let nccl = "<dl class=type><dt><code class=descname>ncclResult_t</code></dt><dd>
        <dl class=macro><dt><code>ncclSuccess</code><a class=headerlink>¶</a></dt><dd><p>(<code>0</code>) Done.</p></dd></dl>
        <dl class=macro><dt><code>ncclBad</code></dt><dd><p>(<code>4</code>) Bad.</p></dd></dl></dd></dl>";
    let cufft = "<pre>typedef enum cufftResult_t {\n CUFFT_SUCCESS = <b>0x0</b>, // Done\n CUFFT_BAD = 0xA // Bad\n} cufftResult;</pre>";
    let cublas = "<table><tr><td>Value<td>Meaning<tr><td><p><samp>CUBLAS_STATUS_SUCCESS</samp><td><p>Done.<tr><td>CUBLAS_STATUS_BAD<td>Bad.</table>
        <table><tr><td>CUBLAS_STATUS_SUCCESS<td>This one function is done.</table>";
    let numbers = "typedef enum { CUBLAS_STATUS_SUCCESS = 0, CUBLAS_STATUS_BAD = 7 } cublasStatus_t;
        typedef enum { CUDNN_STATUS_SUCCESS } cudnnStatus_t;";
    let cudnn =
        "<dl><dt class='dt dlterm'><samp>CUDNN_STATUS_SUCCESS</samp></dt><dd class=dd>Done.</dd></dl>";
    let expected = json!([
        ["CUDNN", 0, "CUDNN_STATUS_SUCCESS", "Done."],
        ["CUBLAS", 0, "CUBLAS_STATUS_SUCCESS", "Done."],
        ["CUBLAS", 7, "CUBLAS_STATUS_BAD", "Bad."],
        ["NCCL", 0, "ncclSuccess", "Done."],
        ["NCCL", 4, "ncclBad", "Bad."],
        ["CUFFT", 0, "CUFFT_SUCCESS", "Done"],
        ["CUFFT", 10, "CUFFT_BAD", "Bad"],
    ]);
    assert_eq!(codes(&[nccl, cufft, cublas, cudnn, numbers]), expected);
    let project = Project::new();
    project.write("cublas.html", cublas);
    let run = project.opgate(&["error-table", "--schema", "external", "-u", "cublas.html"]);
    run.exits(2).says("cublas.html: no source gives the number of `CUBLAS_STATUS_SUCCESS`");
}

#[test]
fn both_schemas_are_written_with_their_zeros() {
    let project = Project::new();
    project.write("a.h", "enum cudaError { cudaSuccess /**< Ok */ };");
    project.opgate(&["error-table", "-v", "-1,10.2", "-u", "a.h,a.h"]).exits(0);
    let entry = b"\x12\x06\x08\x00\x12\x02Ok";
    let expected = [&b"\x12\x13\x08"[..], &[0xff; 9], b"\x01", entry, b"\x12\x0a\x08\x66", entry].concat();
    assert_eq!(std::fs::read(project.path("cudaErrorMessage.pb")).unwrap(), expected);
    project.opgate(&["error-table", "--schema", "external", "--url=a.h"]).exits(0);
    assert_eq!(
        project.read("externalErrorMsg.pb"),
        "\x0a\x19\x08\x00\x12\x15\x08\x00\x12\x11'cudaSuccess'. Ok"
    );
}

#[test]
fn check_shows_what_changed_in_words() {
    let project = Project::new();
    project.write("a.h", HEADER);
    project.opgate(&["error-table", "-u", "a.h"]).exits(0);
    project.opgate(&["error-table", "-u", "a.h", "--check"]).exits(0);
    project.write("a.h", HEADER.replace("One more", "Another"));
    for _ in 0..2 {
        project
            .opgate(&["error-table", "-u", "a.h", "--check"])
            .exits(1)
            .says("-  17: \"One more.\"\n+  17: \"Another.\"");
    }
}

#[test]
fn bad_input_leaves_the_old_table_and_other_files_whole() {
    let project = Project::new();
    project.write("a.h", HEADER);
    project.opgate(&["error-table", "-u", "a.h"]).exits(0);
    let table = || std::fs::read(project.path("cudaErrorMessage.pb")).unwrap();
    let before = table();
    for (text, message) in [
        ("<p>Moved.</p>", "b: no error codes were found"),
        (&HEADER[..HEADER.len() - 5], "b:5: this enum is never closed"),
        (&HEADER.replace("0x10u", "BASE + 1"), "b:16: the value of `cudaErrorOld`"),
        ("enum x { CURAND_STATUS_SUCCESS };", "--schema external"),
        (&"<div>".repeat(100_000), "nested over 512 deep"),
    ] {
        project.write("b", text);
        project.opgate(&["error-table", "-v", "90,100", "-u", "a.h,b"]).exits(2).says(message);
    }
    project
        .opgate(&["error-table", "-v", "90", "-u", "a.h,a.h"])
        .exits(2)
        .says("versions (1) and sources (2)");
    project.opgate(&["error-table", "-v", "ten", "-u", "a.h"]).exits(2).says("ten times");
    project.opgate(&["error-table", "-u", "a.h", "--output", "a.h"]).exits(2).says("not generated");
    assert_eq!((table(), project.read("a.h")), (before, HEADER.to_owned()));
}

#[test]
fn urls_are_fetched_together() {
    // Neither server answers until both have been asked.
    let both = Arc::new(Barrier::new(2));
    let urls = [PAGE, HEADER].map(|body| {
        let both = both.clone();
        serve(move |stream| {
            both.wait();
            reply(stream, "200 OK", body);
        })
    });
    let run =
        Project::new().opgate(&["error-table", "-v", "90,-1", "-u", &urls.join(","), "--format", "markdown"]);
    run.exits(0).says("| 9.0 | 127 | `cudaErrorOld` |").says("| latest | 17 | `cudaErrorNext` | One more. |");
}

#[test]
fn a_download_that_fails_drips_or_never_ends_is_an_error() {
    let project = Project::new();
    let get = |url: &str, timeout| project.opgate(&["error-table", "-u", url, "--timeout", timeout]).exits(2);
    let missing = serve(|stream| reply(stream, "404 Not Found", PAGE)).replace("//", "//me:secret@");
    assert!(!get(&missing, "30").says("404").stderr.contains("secret"));
    let endless = |chunk: usize, pause: u64| {
        serve(move |stream| {
            let _ = stream.write_all(b"HTTP/1.1 200 OK\r\n\r\n");
            while stream.write_all(&vec![b' '; chunk]).is_ok() {
                std::thread::sleep(std::time::Duration::from_millis(pause));
            }
        })
    };
    get(&endless(1, 50), "1").says("timed out");
    get(&endless(1 << 20, 0), "30").says("over the limit of 32 MiB");
    assert!(!project.path("cudaErrorMessage.pb").exists());
}

#[test]
fn mangled_sources_give_a_table_or_an_error_that_names_them() {
    let project = Project::new();
    let pages =
        super::mangled(PAGE, &["", "<dl>", "</dl>", "<dt>", "<pre>", "<table><tr><td>", "=", "é", "<!--"]);
    for text in super::mangled(HEADER, super::C_PIECES).into_iter().chain(pages) {
        project.write("source", &text);
        let run = project.opgate(&["error-table", "-u", "source", "--format", "json"]);
        assert!(run.code == 0 || run.stderr.starts_with("error: source:"), "{text}\n{run:?}");
    }
}
