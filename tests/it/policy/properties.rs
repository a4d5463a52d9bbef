//! What holds for any policy, any reviews and any rebase. The seeds are fixed.

use std::collections::BTreeMap;

use opgate::policy::Team;
use opgate::verdict::Outcome;
use proptest::prelude::*;
use proptest::sample::{select, subsequence};
use proptest::test_runner::{RngSeed, TestRunner};

use super::*;

const PEOPLE: &[&str] = &["ada", "bo", "cy", "di"];
const CONDITIONS: &[&str] = &[
    "{ findings: breaking }",
    "{ subjects: pkg.f }",
    "{ subjects: pkg.g }",
    "{ paths: a }",
    "{ paths: [b, src] }",
    "{ added: cast }",
    "{ files: '>=3' }",
    "{ not: { paths: b } }",
];

fn run<S: Strategy>(cases: u32, strategy: S, test: impl Fn(S::Value)) {
    let config = ProptestConfig {
        cases,
        rng_seed: RngSeed::Fixed(4),
        failure_persistence: None,
        ..Default::default()
    };
    let passes = |value| {
        test(value);
        Ok(())
    };
    TestRunner::new(config).run(&strategy, passes).unwrap();
}

/// Each rule as a line of YAML.
fn rules() -> impl Strategy<Value = Vec<String>> {
    // With a team beside them, any count can be met.
    let part = (1..=2, subsequence(PEOPLE, 1..=3), select(&["write", "write", "write", "admin"]));
    let part = part.prop_map(|(count, users, level)| {
        format!("{{ count: {count}, users: {users:?}, teams: a/b, permission: {level} }}")
    });
    let effect = prop_oneof![
        4 => prop::collection::vec(part, 1..=2).prop_map(|parts| format!("require: [{}]", parts.join(", "))),
        2 => Just("allow: true".to_owned()),
        1 => Just("why: information".to_owned()),
    ];
    prop::collection::vec((select(CONDITIONS), effect), 1..5).prop_map(|rules| {
        let line = |(index, (when, effect))| format!("  - {{ name: r{index}, when: {when}, {effect} }}\n");
        rules.into_iter().enumerate().map(line).collect()
    })
}

/// Who, what they said, and which of the [`Scene`]'s commits they said it of.
type Said = (&'static str, ReviewState, usize);

fn review() -> impl Strategy<Value = Said> {
    let state = prop_oneof![12 => Just(ReviewState::Approved), 1 => Just(ReviewState::ChangesRequested), 1 => Just(ReviewState::Dismissed)];
    (select(PEOPLE), state, prop_oneof![Just(0), 0..4usize])
}

struct Scene {
    project: Project,
    reviewed: [Reviewed; 4],
}

impl Scene {
    fn new() -> Self {
        let project = project("", &[WHOLE], &[BROKEN, ("a", "cast\n")]);
        let first = this_commit(&project);
        project.commit(&[(MODULE, "def f(a): ...\ndef g(a): ...\n")]);
        let second = this_commit(&project);
        project.commit(&[("b", "1\n")]);
        Self { project, reviewed: [Reviewed::Head, first, second, Reviewed::OtherTarget] }
    }

    fn verdict(&self, rules: &[String], reviews: &[Said]) -> Verdict {
        self.project.write(".git/draft.yml", format!("rules:\n{}", rules.concat()));
        let policy = ActivePolicy::from_file(&self.project.path(".git/draft.yml")).unwrap();
        let mut pull = PullRequest { policy: Some(policy), ..Default::default() };
        pull.directory.teams.insert(Team::new("a/b"), [Login::new("di")].into());
        pull.directory.permissions.extend(["ada", "di"].map(|login| (Login::new(login), Permission::Admin)));
        for &(by, state, commit) in reviews {
            pull.review(by, state, self.reviewed[commit].clone());
        }
        pull.evaluate(&self.project).unwrap()
    }
}

fn satisfied(verdict: &Verdict) -> BTreeMap<&str, bool> {
    verdict
        .requirements
        .iter()
        .map(|requirement| (requirement.rule.name.as_str(), requirement.satisfied))
        .collect()
}

#[test]
fn one_more_approval_never_turns_a_pass_into_a_failure() {
    let (scene, passes) = (Scene::new(), std::cell::Cell::new(0));
    run(
        60,
        (rules(), prop::collection::vec(review(), 0..9), review()),
        |(rules, reviews, (by, _, commit))| {
            let before = scene.verdict(&rules, &reviews);
            let after =
                scene.verdict(&rules, &[&reviews[..], &[(by, ReviewState::Approved, commit)]].concat());
            assert!(after.outcome <= before.outcome);
            assert!(satisfied(&before).iter().all(|(name, was)| satisfied(&after)[name] >= *was));
            passes.set(passes.get() + usize::from(before.outcome == Outcome::Pass));
        },
    );
    assert!(passes.get() >= 10, "only {} cases passed to begin with", passes.get());
}

#[test]
fn the_order_of_rules_and_of_approvers_does_not_matter() {
    let scene = Scene::new();
    let rules = rules().prop_flat_map(|rules| (Just(rules.clone()), Just(rules).prop_shuffle()));
    let people = Just(PEOPLE.to_vec()).prop_shuffle();
    run(
        60,
        (rules, prop::collection::vec(review(), 0..9), people),
        |((rules, shuffled), reviews, people)| {
            // Each person's own reviews keep their order.
            let mut reordered = reviews.clone();
            reordered.sort_by_key(|(by, ..)| people.iter().position(|person| person == by));
            let (one, other) = (scene.verdict(&rules, &reviews), scene.verdict(&shuffled, &reordered));
            assert_eq!((one.outcome, satisfied(&one)), (other.outcome, satisfied(&other)));
        },
    );
}

#[test]
fn a_clean_rebase_leaves_the_evidence_as_it_was() {
    #[derive(Debug, Clone, Copy, PartialEq)]
    enum Edit {
        None,
        ByChange(usize),
        ByTarget(usize),
    }
    let edit = prop_oneof![
        Just(Edit::None),
        (0..4usize).prop_map(Edit::ByChange),
        (0..4usize).prop_map(Edit::ByTarget)
    ];
    let policy = "rules:
      - { name: findings, when: { findings: [breaking, compatible] }, require: {} }
      - { name: lines, when: { changed: 'def \\w+' }, require: {} }
      - { name: files, when: { paths: '**' }, require: {} }
      - { name: size, when: { files: '>0' }, require: {} }";
    run(10, prop::collection::vec(edit, 8), |mut edits| {
        edits.push(Edit::ByChange(0));
        // Each function has more lines around it than a hunk has context.
        let module = |applies: fn(Edit) -> Option<usize>| {
            let function = |(index, edit): (usize, &Edit)| {
                let edited = [
                    format!("def f{index}(a): ...\n"),
                    format!("def f{index}(a, b, c=1): ...\n"),
                    format!("def f{index}(a, b): ...\ndef new{index}(): ...\n"),
                    String::new(),
                ];
                let text =
                    applies(*edit).map_or(format!("def f{index}(a, b): ...\n"), |kind| edited[kind].clone());
                text + &lines(&format!("# after {index}"), 8)
            };
            edits.iter().enumerate().map(function).collect::<String>()
        };
        let ours = module(|edit| if let Edit::ByChange(kind) = edit { Some(kind) } else { None });
        let theirs = module(|edit| if let Edit::ByTarget(kind) = edit { Some(kind) } else { None });
        let notes = lines("note", 10);
        let project = project(policy, &[(MODULE, &module(|_| None)), ("notes", &notes)], &[(MODULE, &ours)]);
        project.git(&["mv", "notes", "moved"]);
        project.commit(&[("new.bin", "\0")]);
        let before = this_commit(&project);
        rebase_over(&project, &[(MODULE, &theirs), ("notes", &format!("{notes}more\n")), ("other", "x")]);
        let after = this_commit(&project);

        // Each side's evidence is contained in the other's.
        for (approved, head) in [(&before, &after), (&after, &before)] {
            let Reviewed::Commit { head, .. } = head else { unreachable!() };
            project.git(&["checkout", "-q", &head.to_string()]);
            let verdict = PullRequest::default()
                .review("ada", ReviewState::Approved, approved.clone())
                .evaluate(&project)
                .unwrap();
            assert_eq!((verdict.outcome, verdict.requirements.len()), (Outcome::Pass, 4), "{verdict:?}");
        }
    });
}

#[test]
fn no_text_makes_reading_a_policy_panic() {
    let pieces = [
        "rules:",
        "groups:",
        "\n",
        "\n  ",
        "- ",
        "name: ",
        "when: ",
        "require: ",
        "paths: ",
        "added: ",
        "not: ",
        "files: ",
        "users: ",
        "{",
        "}",
        "[",
        "]",
        ", ",
        "&a ",
        "*a",
        "!",
        "'",
        "\"",
        "? ",
        ": ",
        "a",
        "é",
        "~",
        ">1",
        "---",
        "#",
        "\r",
        "\t",
    ];
    let project = Project::new();
    run(400, prop::collection::vec(select(pieces.to_vec()), 0..24), |pieces| {
        project.write(POLICY, pieces.concat());
        let policy = ActivePolicy::from_file(&project.path(POLICY)).unwrap();
        assert!(
            policy
                .errors()
                .iter()
                .all(|error| error.location.as_ref().is_some_and(|place| place.line.is_some()))
        );
    });
}
