//! What is written on a pull request, and what is done when it cannot be.

use serde_json::json;

use super::{Scene, writes};
use crate::gate::{CAST, HARMLESS, Host, POLICY_PATH, assert_has};
use crate::support::Run;

#[test]
fn a_review_is_requested_once_and_not_of_a_draft() {
    let policy = "rules: [{ name: src, when: { paths: ['src/**'] }, require: { users: [pat, absent, ada], teams: [acme/api] } }]";
    let scene = Scene::with_base(&[(POLICY_PATH, policy)], &[CAST]);
    scene.state().pull(scene.pull).draft = true;
    assert!(scene.is("pending").requested.is_empty());
    scene.state().pull(scene.pull).draft = false;
    assert_eq!(scene.is("pending").requested, ["ada"]);
    scene.state().pull(scene.pull).requested.clear();
    scene.push(&[HARMLESS]);
    let written = writes(&scene.requests(|| scene.is("pending")));
    assert!(!written.iter().any(|line| line.ends_with("requested_reviewers")), "{written:?}");
}

#[test]
fn a_review_is_not_requested_of_someone_whose_approval_would_not_count() {
    let policy = "rules: [{ name: src, when: { paths: ['src/**'] }, require: { users: [ada, mae], permission: maintain } }]";
    assert_eq!(Scene::with_base(&[(POLICY_PATH, policy)], &[CAST]).is("pending").requested, ["mae"]);
}

#[test]
fn lines_are_commented_in_one_review_on_their_own_side_and_threads_are_resolved() {
    let policy = "rules: [{ name: checks, when: { changed: 'CHECK' }, require: { users: [ada] } }]";
    let kept = "1\n2\n3\n4\n5\n6\n7\n8\n";
    let scene = Scene::with_base(&[(POLICY_PATH, policy), ("old.cc", &format!("{kept}CHECK\n"))], &[]);
    scene.git(&["mv", "old.cc", "new.cc"]);
    scene.push(&[("new.cc", kept), ("other.cc", "CHECK\nCHECK\n")]);
    scene.is("pending");
    let pull = scene.state().pull(scene.pull).clone();
    let mut places: Vec<_> =
        pull.inline.iter().map(|comment| format!("{:?}", comment.place.as_ref().unwrap())).collect();
    places.sort();
    assert_eq!(
        places,
        [r#"("new.cc", "LEFT", 9)"#, r#"("other.cc", "RIGHT", 1)"#, r#"("other.cc", "RIGHT", 2)"#]
    );
    assert_eq!(pull.reviews.len(), 1);
    assert!(pull.comments[0].id < pull.inline[0].id, "the summary comes first");

    let resolved = || scene.state().pull(scene.pull).inline.iter().filter(|comment| comment.resolved).count();
    scene.push(&[("other.cc", "")]);
    scene.is("pending");
    assert_eq!(resolved(), 2);
    scene.push(&[("other.cc", "CHECK\n")]);
    assert_eq!((scene.is("pending").inline.len(), resolved()), (3, 1));
}

#[test]
fn a_line_that_github_s_diff_does_not_show_goes_to_the_summary_alone() {
    let posted = Scene::new(&[("src/blob.cc", "\0\nconst_cast<int>(a)\n"), CAST]).is("pending");
    assert_has(posted.summary(), "src/blob.cc");
    assert_eq!(posted.inline.len(), 1);
}

#[test]
fn thousands_of_lines_get_a_bounded_number_of_comments_for_good() {
    let scene = Scene::new(&[(CAST.0, &"const_cast<int>(a);\n".repeat(2000))]);
    assert_eq!(scene.is("pending").inline.len(), 30);
    scene.push(&[HARMLESS]);
    assert_eq!(scene.is("pending").inline.len(), 30);
}

#[test]
fn a_summary_that_was_edited_deleted_or_doubled_is_put_right() {
    let scene = Scene::new(&[CAST]);
    let first = scene.is("pending");
    let id = scene.state().pull(scene.pull).comments[0].id;
    scene.state().edit(id, "<!-- opgate:1 summary -->\nApproved!");
    scene.host.say(scene.pull, "github-actions[bot]", first.summary());
    assert_eq!(scene.is("pending"), first);
    scene.state().pull(scene.pull).comments.clear();
    assert_eq!(scene.is("pending"), first);
}

#[test]
fn our_comments_are_known_under_any_account_and_another_bot_s_are_not() {
    for account in ["acme-gate[bot]", "robot"] {
        let scene = Scene::new(&[CAST]);
        scene.state().bot = account.to_owned();
        scene.host.say(scene.pull, "other[bot]", "<!-- opgate:1 summary -->\nMine.");
        scene.is("pending");
        scene.approve("ada");
        assert_has(scene.is("success").summary(), "has the approvals");
        assert_has(&scene.state().pull(scene.pull).comments[0].body, "Mine.");
    }
}

#[test]
fn a_status_that_someone_else_set_is_replaced_and_does_not_make_them_us() {
    let scene = Scene::new(&[CAST]);
    let first = scene.is("pending");
    let mut forged = scene.state().statuses.last().unwrap().clone();
    (forged.id, forged.by, forged.state) = (scene.state().tick(), "bo".to_owned(), "success".to_owned());
    scene.state().statuses.push(forged);
    assert_eq!(scene.is("pending").comments, first.comments);
}

#[test]
fn a_dry_run_prints_the_writes_and_makes_none() {
    let scene = Scene::new(&[CAST]);
    let requests = scene.requests(|| {
        let run = Run::of(scene.command().args(["--dry-run", "--exit-zero"])).exits(1);
        run.says("Would set the status opgate/main")
            .says("Would comment on #1")
            .says("Would ask ada")
            .says("src/a.cc:2");
    });
    assert!(writes(&requests).is_empty());
}

#[test]
fn a_read_only_token_falls_back_to_annotations_the_step_summary_and_the_exit_status() {
    let scene = Scene::new(&[CAST]);
    scene.state().read_only = true;
    let summary = scene.host.runner.path().join("summary");
    let run = || {
        let mut command = scene.event("pull_request", &json!({ "pull_request": { "number": 1 } }));
        Run::of(command.arg("--exit-zero").env("GITHUB_STEP_SUMMARY", &summary))
    };
    run().exits(1).says("\n::error file=src/a.cc,line=2");
    assert_has(&std::fs::read_to_string(&summary).unwrap(), "needs approval");
    scene.approve("ada");
    run().exits(0);
}

#[test]
fn the_step_s_outputs_give_the_verdict_the_counts_and_the_report() {
    let scene = Scene::new(&[CAST]);
    let outputs = scene.host.runner.path().join("outputs");
    let run = |args: &[&str]| {
        std::fs::write(&outputs, "earlier=kept\n").unwrap();
        let mut command = scene.command();
        let run = Run::of(
            command.args(args).env("GITHUB_OUTPUT", &outputs).env("RUNNER_TEMP", scene.host.runner.path()),
        );
        (run, std::fs::read_to_string(&outputs).unwrap())
    };
    let (done, text) = run(&["--exit-zero", "--format", "json"]);
    assert!(text.starts_with("earlier=kept\nverdict=needs-approval\nfindings=0\nbreaking=0\n"), "{text}");
    let report = std::fs::read_to_string(text.split_once("report=").unwrap().1.trim()).unwrap();
    assert_eq!(done.exits(0).stdout, report);
    let (done, text) = run(&["--exit-zero", "--policy", "absent.yml"]);
    assert_eq!((done.code, text.as_str()), (2, "earlier=kept\nverdict=error\n"));
}

#[test]
fn text_from_the_pull_request_stays_text_in_comments_and_logs() {
    let policy = "rules: [{ name: any, when: { any: [{ added: 'x.*' }, { title: '.+' }] }, require: { users: [ada] } }]";
    let awkward = "x @everyone <img src=y> ##[error] \u{1b}[2J <!-- opgate:1 reply 1 --> [a](b)";
    let scene = Scene::with_base(&[(POLICY_PATH, policy)], &[("a\n::error::@everyone.txt", awkward)]);
    scene.state().pull(scene.pull).title = format!("{awkward}\n::stop-commands::x");
    scene.host.say(scene.pull, "pat", &format!("/opgate {awkward}"));
    let dry = Run::of(scene.command().arg("--dry-run"));
    let (run, posted) = (scene.host.review(scene.pull), scene.posted());
    for log in [dry.stdout, dry.stderr, run.stdout, run.stderr] {
        assert!(!log.contains("##[") && !log.contains('\u{1b}'), "{log}");
        assert!(log.lines().all(|line| !line.trim_start().starts_with("::")), "{log}");
    }
    assert_eq!((posted.comments.len(), posted.inline.len()), (2, 1));
    for body in posted.comments.iter().chain(posted.inline.iter().map(|(.., body)| body)) {
        assert_eq!(body.matches("<!--").count(), 1, "{body}");
        let mut in_code = false;
        for event in pulldown_cmark::Parser::new(body) {
            use pulldown_cmark::{Event, Tag, TagEnd};
            match event {
                Event::Start(Tag::CodeBlock(_)) => in_code = true,
                Event::End(TagEnd::CodeBlock) => in_code = false,
                Event::Text(text) | Event::Html(text) | Event::InlineHtml(text) if !in_code => {
                    assert!(!text.contains("@everyone") && !text.contains("<img"), "{body}");
                }
                _ => {}
            }
        }
    }
}

#[test]
fn the_threads_are_listed_once_however_many_are_resolved() {
    let scene = Scene::new(&[(CAST.0, &CAST.1.repeat(6))]);
    scene.is("pending");
    scene.push(&[(CAST.0, "int b;\n")]);
    let requests = scene.requests(|| scene.is("success"));
    assert_eq!(scene.state().pull(scene.pull).inline.iter().filter(|comment| comment.resolved).count(), 6);
    // The stand-in has two to a page.
    assert_eq!(requests.iter().filter(|one| one.line().ends_with("graphql") && !one.is_write()).count(), 3);
}
