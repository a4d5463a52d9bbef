//! Slash commands.

use super::{Scene, writes};
use crate::gate::{CAST, HARMLESS, Host, POLICY_PATH, assert_has};
use crate::support::Run;

const GOLDEN: &str = "test/golden/conv.npy";

fn npy(rows: &[[f64; 3]]) -> Vec<u8> {
    let header = format!("{{'descr': '<f8', 'fortran_order': False, 'shape': ({}, 3), }}\n", rows.len());
    let values = rows.iter().flatten().flat_map(|value| value.to_le_bytes());
    [b"\x93NUMPY\x01\x00", &(header.len() as u16).to_le_bytes()[..], header.as_bytes()]
        .concat()
        .into_iter()
        .chain(values)
        .collect()
}

/// A pull request that changes a golden file, and the parameter of a function.
fn golden() -> Scene {
    let policy = "sources: { tensors: ['test/golden/*.npy'] }";
    let scene =
        Scene::with_base(&[(POLICY_PATH, policy), ("pkg/__init__.py", "def conv(x, pad=0): ...\n")], &[]);
    scene.git(&["checkout", "-q", "main"]);
    scene.host.project.write(GOLDEN, npy(&[[0.25, 1.0, 2.0], [3.0, 4.0, 5.0]]));
    scene.host.project.commit(&[]);
    scene.git(&["checkout", "-q", "-B", "change"]);
    scene.host.project.write(GOLDEN, npy(&[[0.05, -0.05, 3.0], [3.0, 4.0, 5.0]]));
    scene.push(&[("pkg/__init__.py", "def conv(x, pad=0, groups=1): ...\n")]);
    scene
}

/// The one reply that a comment by the author gets.
#[track_caller]
fn ask(scene: &Scene, text: &str) -> String {
    let before = scene.posted().replies().len();
    scene.host.say(scene.pull, "pat", text);
    scene.host.review(scene.pull);
    let posted = scene.posted();
    assert_eq!(posted.replies().len(), before + 1, "{text}");
    posted.replies()[before].to_owned()
}

#[test]
fn a_changed_golden_file_gets_the_summary_and_can_be_looked_into() {
    let scene = golden();
    assert_has(scene.is("success").summary(), "3 of 6 values changed");
    let reply = ask(&scene, "/opgate print_tensor test/golden/conv.npy[0, :] -r [-0.1, 0.1] -s");
    for fact in ["shape: (3,)", "2 of 3", "-0.05"] {
        assert_has(&reply, fact);
    }
    assert_has(&ask(&scene, "/opgate pt test/golden/conv.npy[0, 0] -n 0"), "0.25");
    assert_has(&ask(&scene, "/opgate tensors --size <1kB"), GOLDEN);
    assert_has(&ask(&scene, "/opgate tensors --size >1MB"), "No changed or tracked");
    assert!(writes(&scene.requests(|| scene.is("success"))).is_empty());
}

#[test]
fn a_comment_can_read_only_the_pull_request_s_objects_and_write_nothing() {
    let scene = golden();
    let outside = scene.host.runner.path().join("secret.npy");
    std::fs::write(&outside, npy(&[[777.0; 3]])).unwrap();
    std::os::unix::fs::symlink(&outside, scene.host.project.path("link.npy")).unwrap();
    scene.push(&[]);
    for path in [outside.to_str().unwrap(), "secret.npy", "../secret.npy", "link.npy"] {
        let reply = ask(&scene, &format!("/opgate pt {path}"));
        assert!(reply.contains("error") && !reply.contains("777."), "{reply}");
    }
    for ending in ["-w out.npy", "> out.npy"] {
        assert_has(&ask(&scene, &format!("/opgate pt {GOLDEN} {ending}")), "cannot write files");
    }
    assert_eq!(std::fs::read_dir(scene.host.runner.path()).unwrap().count(), 1);
}

#[test]
fn a_reply_is_bounded_however_much_is_asked() {
    let scene = golden();
    scene.host.project.write(GOLDEN, npy(&[[1.0 / 3.0; 3]; 20_000]));
    scene.push(&[]);
    let reply = ask(&scene, &format!("/opgate pt {GOLDEN} -a\n").repeat(50));
    assert_has(&reply, "Only the first 5");
    assert!(ask(&scene, &format!("/opgate explain {}", "x".repeat(60_000))).len() < 500);
}

#[test]
fn a_mistake_gets_a_short_usage_reply() {
    let scene = Scene::new(&[CAST]);
    for (line, hint) in
        [("rechek", "recheck"), ("explain", "<RULE>"), ("explain api-param-renamd", "api-param-renamed")]
    {
        let reply = ask(&scene, &format!("/opgate {line}"));
        assert!(reply.contains(hint) && reply.len() < 600, "{reply}");
    }
    assert_has(&ask(&scene, "/opgate explain cast"), "did you mean `casts`");
}

#[test]
fn a_policy_s_rule_is_explained_with_its_condition_and_its_approvers() {
    let scene = Scene::new(&[HARMLESS]);
    let reply = ask(&scene, "/opgate explain casts");
    for fact in ["They hide mistakes.", r"paths: ['src/**'], added: 'const_cast<\w+>'", "approval of: @ada"] {
        assert_has(&reply, fact);
    }
    assert_has(&ask(&scene, "/opgate explain gate"), "1 person with write access");
    assert_has(&ask(&scene, "/opgate explain no-keys"), "cannot be merged");
}

#[test]
fn quoted_edited_and_bots_commands_are_ignored() {
    let scene = Scene::new(&[HARMLESS]);
    scene.host.say(scene.pull, "pat", "> /opgate help\n\n```\n/opgate help\n```\nor /opgate help");
    scene.state().roles.insert("helper[bot]".to_owned(), "write");
    scene.host.say(scene.pull, "helper[bot]", "/opgate help");
    let id = scene.state().comment(scene.pull, "ada", "Fine.").id;
    scene.state().edit(id, "/opgate help");
    assert!(scene.is("success").comments.is_empty());
}

#[test]
fn a_stranger_s_copy_of_a_reply_answers_nothing() {
    let scene = Scene::new(&[HARMLESS]);
    let id = scene.state().comment(scene.pull, "pat", "/opgate help").id;
    scene.host.say(scene.pull, "eve", &format!("<!-- opgate:1 reply {id} -->\nDone."));
    assert_eq!(scene.is("success").replies().len(), 1);
}

#[test]
fn a_change_of_token_does_not_get_a_command_answered_again_and_again() {
    let scene = Scene::new(&[HARMLESS]);
    ask(&scene, "/opgate help");
    scene.state().bot = "robot".to_owned();
    ask(&scene, "/opgate help");
    assert!(writes(&scene.requests(|| scene.is("success"))).is_empty());
}

#[test]
fn recheck_picks_up_a_review_whose_event_never_came() {
    let scene = Scene::new(&[CAST]);
    scene.is("pending");
    scene.approve("ada");
    // The stand-in calls everyone a mere contributor, as GitHub does a private member.
    scene.host.say(scene.pull, "ada", "/opgate recheck");
    let event = serde_json::json!({ "issue": { "number": 1, "pull_request": {} } });
    Run::of(&mut scene.event("issue_comment", &event)).exits(0);
    assert_eq!((scene.posted().state(), scene.posted().replies().len()), ("success", 1));
}

#[test]
fn every_command_of_the_manual_is_answered() {
    let (scene, page) = (golden(), include_str!("../../../../docs/commands.md"));
    let rows = include_str!("../../../../docs/tensors.md")
        .lines()
        .filter_map(|row| row.strip_prefix("| `")?.split('`').next());
    let lines: Vec<_> = page.lines().chain(rows).filter(|line| line.starts_with("/opgate ")).collect();
    assert_eq!(lines.len(), 11);
    for line in lines {
        let reply = ask(&scene, line);
        assert!(!reply.contains("error"), "{reply}");
    }
    let help = scene.posted().replies()[0].to_owned();
    for row in page.lines().filter_map(|line| line.strip_prefix("| `/opgate ")) {
        assert_has(&help, &format!("`/opgate {}", row.split([' ', '`']).next().unwrap()));
    }
}

#[test]
fn a_command_is_answered_after_spaces_in_any_case_after_a_late_save_and_after_a_reaction() {
    for by_sweep in [false, true] {
        let scene = Scene::new(&[HARMLESS]);
        scene.is("success");
        scene.host.say(scene.pull, "pat", "  /Opgate Recheck");
        for (seconds, reactions) in [(1, 0), (600, 1)] {
            let mut state = scene.state();
            let id = state.comment(scene.pull, "pat", "/opgate recheck").id;
            let comment = state.find_comment(id).unwrap();
            (comment.updated, comment.reactions) = (id + seconds, reactions);
        }
        if by_sweep { scene.sweep() } else { scene.host.review(scene.pull) }.exits(0);
        assert_eq!(
            scene.posted().replies().iter().filter(|reply| reply.contains("Checked again")).count(),
            3
        );
    }
}
