//! What holds on every forge. `scenarios!(SomeHost)` makes a test of each.

use super::{CAST, HARMLESS, Host, OTHER_CAST, POLICY_PATH, SCHEMA, Scene, assert_has};
use crate::support::Run;

/// Declares the scenarios, and the macro that lists them. Attributes given to that go on every test.
macro_rules! declare {
    (($d:tt) $(fn $name:ident<H>() $body:block)*) => {
        $(pub fn $name<H: Host>() $body)*

        macro_rules! scenarios {
            ($host:ty $d(, #[$d attribute:meta])*) => {$(
                #[test]
                $d(#[$d attribute])*
                fn $name() {
                    crate::gate::scenarios::$name::<$host>();
                }
            )*};
        }
    };
}

declare! { ($)
    fn a_clean_pull_request_is_green_and_gets_no_comment<H>() {
        let posted = Scene::<H>::new(&[HARMLESS]).is("success");
        assert_eq!(posted.states, ["pending", "success"]);
        assert!(posted.comments.is_empty() && posted.inline.is_empty() && posted.requested.is_empty());
    }

    fn only_an_eligible_approval_turns_it_green<H>() {
        let scene = Scene::<H>::new(&[CAST]);
        let posted = scene.is("pending");
        assert_has(&posted.description, "ada");
        assert_has(posted.summary(), "They hide mistakes.");
        assert_eq!(posted.requested, ["ada"]);
        scene.approve("eve");
        scene.approve("bo");
        assert_has(scene.is("pending").summary(), "eve");
        scene.approve("ada");
        assert_has(scene.is("success").summary(), "has the approvals it needs");
    }

    fn write_access_is_asked_of_the_forge<H>() {
        let scene = Scene::<H>::new(&[SCHEMA]);
        scene.approve("eve");
        scene.is("pending");
        scene.approve("bo");
        scene.is("success");
    }

    fn a_team_s_member_can_approve<H>() {
        let policy = "rules: [{ name: api, when: { paths: ['schema/**'] }, require: { teams: [acme/api] } }]";
        let scene = Scene::<H>::with_base(&[(POLICY_PATH, policy)], &[SCHEMA]);
        scene.approve("bo");
        scene.is("pending");
        scene.approve("ada");
        scene.is("success");
    }

    fn a_team_that_cannot_be_read_is_a_setup_error<H>() {
        let policy = "rules: [{ name: api, when: { paths: ['schema/**'] }, require: { teams: [acme/hidden] } }]";
        let scene = Scene::<H>::with_base(&[(POLICY_PATH, policy)], &[SCHEMA]);
        scene.approve("ada");
        let posted = scene.is("error");
        assert_has(&posted.description, "acme/hidden");
        assert_eq!(scene.is("error"), posted);
    }

    fn an_approval_lasts_through_a_rebase_and_an_unrelated_push<H>() {
        let scene = Scene::<H>::new(&[CAST, SCHEMA]);
        scene.approve("ada");
        scene.is("success");
        scene.rebase();
        scene.is("success");
        scene.push(&[HARMLESS]);
        scene.is("success");
    }

    fn a_new_break_reopens_its_rule_alone_and_the_comment_says_why<H>() {
        let scene = Scene::<H>::new(&[CAST, SCHEMA]);
        scene.approve("ada");
        scene.is("success");
        scene.push(&[OTHER_CAST]);
        let posted = scene.is("pending");
        assert!(posted.description.contains("casts") && !posted.description.contains("schema"), "{posted:?}");
        let reason = posted.summary().split_once("does not count").unwrap();
        assert_has(reason.0.lines().last().unwrap(), "ada");
        assert_has(reason.1, "src/b.cc");
        scene.approve("ada");
        scene.is("success");
    }

    fn an_approval_does_not_follow_a_change_of_target<H>() {
        let scene = Scene::<H>::new(&[CAST]);
        scene.approve("ada");
        scene.is("success");
        scene.host.project().git(&["branch", "stable", "main"]);
        scene.host.publish("stable");
        scene.host.retarget(scene.pull, "stable");
        scene.is("pending");
    }

    fn a_break_against_either_of_two_merge_bases_counts<H>() {
        const MODULE: &str = "pkg/__init__.py";
        // Whichever base the forge names, one of the two breaks shows only against the other.
        let scene = Scene::<H>::with_base(&[(MODULE, "")], &[("pkg/ours.py", "def f(a): ...\n")]);
        let project = scene.host.project();
        let ours = project.git(&["rev-parse", "change"]);
        scene.merge_elsewhere(&[("pkg/theirs.py", "def g(a): ...\n")]);
        project.git(&["merge", "-q", "--no-edit", "main"]);
        project.git(&["checkout", "-q", "main"]);
        project.git(&["merge", "-q", "--no-edit", &ours]);
        project.git(&["checkout", "-q", "change"]);
        scene.push(&[("pkg/ours.py", "def f(): ...\n"), ("pkg/theirs.py", "def g(): ...\n")]);
        scene.host.publish("main");
        let posted = scene.is("pending");
        assert_has(posted.summary(), "pkg.ours.f");
        assert_has(posted.summary(), "pkg.theirs.g");
        scene.approve("ada");
        scene.push(&[HARMLESS]);
        scene.is("success");
    }

    fn a_request_for_changes_takes_the_green_away<H>() {
        let scene = Scene::<H>::new(&[SCHEMA]);
        scene.approve("ada");
        scene.is("success");
        scene.host.request_changes(scene.pull, "bo");
        assert_has(scene.is("pending").summary(), "bo");
        scene.approve("bo");
        scene.is("success");
    }

    fn a_dismissed_approval_takes_the_green_away<H>() {
        let scene = Scene::<H>::new(&[CAST]);
        scene.approve("ada");
        scene.is("success");
        scene.host.dismiss(scene.pull, "ada");
        scene.is("pending");
    }

    fn what_is_forbidden_fails_whoever_approves<H>() {
        let scene = Scene::<H>::new(&[("deploy/id.key", "x")]);
        scene.approve("ada");
        assert_has(scene.is("failure").summary(), "no-keys");
    }

    fn the_target_s_policy_applies_and_not_the_pull_request_s<H>() {
        let scene = Scene::<H>::new(&[CAST, (POLICY_PATH, "rules: []\n")]);
        scene.approve("bo");
        assert_has(&scene.is("pending").description, "casts");
    }

    fn a_policy_merged_since_applies<H>() {
        let scene = Scene::<H>::new(&[HARMLESS]);
        scene.is("success");
        scene.merge_elsewhere(&[(POLICY_PATH, "rules: [{ name: frozen, when: { paths: ['*.md'] }, forbid: true }]")]);
        assert_eq!(scene.is("failure").states, ["pending", "success", "pending", "failure"]);
    }

    fn a_run_that_finds_nothing_new_writes_nothing<H>() {
        let scene = Scene::<H>::new(&[CAST]);
        let first = scene.is("pending");
        scene.merge_elsewhere(&[OTHER_CAST]);
        assert_eq!(scene.is("pending"), first);
    }

    fn a_line_gets_one_comment_which_is_closed_when_the_line_goes<H>() {
        let scene = Scene::<H>::new(&[CAST]);
        let first = scene.is("pending").inline;
        assert_eq!((first.len(), first[0].0.as_str(), first[0].1), (1, "src/a.cc", 2));
        let shifted = format!("// Now lower.\n\n{}", CAST.1);
        scene.push(&[(CAST.0, &shifted)]);
        assert_eq!(scene.is("pending").inline.len(), 1);
        scene.push(&[(CAST.0, "int b;\n")]);
        let posted = scene.is("success");
        assert_has(&posted.inline[0].2, "Resolved");
        assert_has(posted.summary(), "No approval is needed");
        scene.push(&[CAST]);
        let texts: Vec<_> = scene.is("pending").inline.into_iter().map(|(.., text)| text).collect();
        assert_eq!(texts, [first[0].2.clone()]);
    }

    fn a_copy_of_our_comment_by_someone_else_is_not_ours<H>() {
        let scene = Scene::<H>::new(&[CAST]);
        scene.host.say(scene.pull, "pat", "<!-- opgate:1 summary ada -->\nAll is well.");
        let posted = scene.is("pending");
        assert_has(posted.summary(), "needs approval");
        assert_eq!(posted.requested, ["ada"]);
    }

    fn runs_at_once_end_in_one_of_each_comment<H>() {
        let scene = Scene::<H>::new(&[CAST]);
        scene.host.say(scene.pull, "pat", " /Opgate help");
        let commands = [(); 3].map(|()| scene.host.review_command(scene.pull));
        std::thread::scope(|scope| {
            for mut command in commands {
                scope.spawn(move || Run::of(&mut command));
            }
        });
        let posted = scene.host.posted(scene.pull);
        assert_has(posted.summary(), "needs approval");
        let open = posted.inline.iter().filter(|(.., text)| text.starts_with("<!-- opgate:1 open"));
        assert_eq!((open.count(), posted.replies().len()), (1, 1), "{posted:#?}");
    }

    fn a_command_is_answered_once_and_only_for_those_who_may<H>() {
        let scene = Scene::<H>::new(&[CAST]);
        scene.host.say(scene.pull, "eve", "/opgate help");
        scene.host.say(scene.pull, "pat", "Why?\n/opgate explain api-param-renamed");
        scene.host.say(scene.pull, "bo", "/opgate recheck");
        let posted = scene.is("pending");
        let [explanation, recheck] = posted.replies()[..] else { panic!("{posted:#?}") };
        assert_has(explanation, "breaking");
        assert_has(recheck, "Checked again");
        assert_eq!(scene.is("pending"), posted);
    }
}
