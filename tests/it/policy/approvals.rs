//! Whose review counts.

use opgate::policy::ReviewState::{Approved, ChangesRequested, Dismissed};
use opgate::policy::Team;
use opgate::verdict::{IgnoredBecause, Outcome};

use super::*;

fn requiring(require: &str) -> Project {
    project(&format!("self-approve: solo\nrules: [{{ name: r, require: {require} }}]"), &[], &[("a", "1")])
}

#[test]
fn people_are_assigned_to_parts_if_any_assignment_exists() {
    let project = requiring("[{ users: [ada, bo] }, { users: [ada, cy] }, { users: [Ada] }]");
    check(&project, &["--approved-by", "ada,bo"]).exits(1);
    let report = check(&project, &["--approved-by", "ADA,bo,cy,zed"]).exits(0).json();
    let parts = report["requirements"][0]["parts"].as_array().unwrap();
    assert_eq!(parts.iter().map(|part| &part["approved_by"][0]).collect::<Vec<_>>(), ["bo", "cy", "ADA"]);
    assert_eq!(report["requirements"][0]["ignored"][0]["reason"], "not-eligible");
}

#[test]
fn one_person_counts_once_and_an_empty_name_not_at_all() {
    let project = requiring("{ count: 2 }");
    check(&project, &["--approved-by", "ada", "--approved-by", "@Ada", "--approved-by", ""]).exits(1);
    check(&project, &["--approved-by", "ada", "--approved-by", "bo"]).exits(0);
}

#[test]
fn permission_narrows_the_list() {
    let project = requiring("{ users: [ada], permission: maintain }");
    check(&project, &["--approved-by", "ada"]).exits(1);
    check(&project, &["--approved-by", "bo", "--permission", "bo=admin"]).exits(1);
    check(&project, &["--approved-by", "ada", "--permission", "ada=admin"]).exits(0);
    check(&requiring("{ permission: read }"), &["--approved-by", "ada", "--permission", "ada=triage"])
        .exits(1);
}

#[test]
fn an_unknown_team_never_passes() {
    let project = requiring("{ users: [ada], teams: [acme/API] }");
    assert!(names(&check(&project, &[]).exits(1).json()["not_evaluated"]).is_empty());
    assert_eq!(names(&check(&project, &["--approved-by", "bo"]).exits(1).json()["not_evaluated"]), ["r"]);
    check(&project, &["--approved-by", "bo", "--team", "acme/api=bo"]).exits(0);
    check(&project, &["--approved-by", "bo,ada"]).exits(0);

    let mut pull = PullRequest::default();
    assert!(pull.approve("bo").evaluate(&project).unwrap_err().message.contains("acme/api"));
    assert!(pull.approve("ada").unmet(&project).is_empty());
    assert!(pull.review("cy", ChangesRequested, Reviewed::Head).evaluate(&project).is_err());
    pull.directory.teams.insert(Team::new("acme/api"), [].into());
    assert!(pull.unmet(&project).is_empty());
}

#[test]
fn the_last_word_of_each_person_decides() {
    let project = requiring("{ users: [ada, bo] }");
    let outcome = |reviews: &[(&str, ReviewState)]| {
        let mut pull = PullRequest::default();
        pull.metadata.author = Some(Login::new("bo"));
        for (by, state) in reviews {
            pull.review(by, *state, Reviewed::Head);
        }
        pull.evaluate(&project).unwrap().outcome
    };
    assert_eq!(outcome(&[("ada", ChangesRequested), ("Ada", Approved)]), Outcome::Pass);
    assert_eq!(outcome(&[("ada", Approved), ("ada", ChangesRequested)]), Outcome::NeedsApproval);
    assert_eq!(outcome(&[("ada", Approved), ("ada", Dismissed)]), Outcome::NeedsApproval);
    assert_eq!(outcome(&[("bo", Approved)]), Outcome::NeedsApproval);
    assert_eq!(
        outcome(&[("ada", Approved), ("zed", ChangesRequested), ("bo", ChangesRequested)]),
        Outcome::Pass
    );
}

#[test]
fn an_eligible_request_for_changes_holds_the_rule_across_pushes() {
    let project = requiring("{ users: [ada, bo] }");
    let mut pull = PullRequest::default();
    pull.review("bo", ChangesRequested, this_commit(&project));
    project.commit(&[("a", "2")]);
    let held = pull.approve("ada").evaluate(&project).unwrap().requirements.remove(0);
    assert_eq!((held.satisfied, held.held_by), (false, vec![Login::new("bo")]));
    assert!(pull.review("bo", Dismissed, Reviewed::Head).unmet(&project).is_empty());
}

#[test]
fn a_self_approver_is_one_person_and_must_be_eligible() {
    check(&requiring("{ users: [solo] }"), &["--author", "Solo"]).exits(0);
    check(&requiring("{ users: [ada] }"), &["--author", "solo"]).exits(1);
    check(&requiring("{ count: 2 }"), &["--author", "solo", "--approved-by", "solo"]).exits(1);
    check(&requiring("{ count: 1 }"), &["--author", "ada"]).exits(1);
}

#[test]
fn each_approval_that_does_not_count_has_its_reason() {
    let project = requiring("{ count: 1 }");
    let missing = "1".repeat(40).parse().unwrap();
    let mut pull = PullRequest::default();
    pull.metadata.author = Some(Login::new("a"));
    pull.directory.permissions.insert(Login::new("b"), Permission::Read);
    pull.approve("a").approve("b").review("c", Approved, Reviewed::OtherTarget);
    pull.review("d", Approved, Reviewed::Commit { head: missing, bases: missing.into() });
    let requirement = pull.evaluate(&project).unwrap().requirements.remove(0);
    let reasons: Vec<_> = requirement.ignored.into_iter().map(|ignored| ignored.reason).collect();
    use IgnoredBecause::*;
    assert!(matches!(reasons[..], [Author, NotEligible, Retargeted, Unavailable(_)]), "{reasons:?}");
    assert!(!requirement.satisfied);
}

#[test]
fn a_policy_says_what_the_forge_must_be_asked() {
    let needs = |policy: &str| {
        let project = Project::new();
        project.write(POLICY, policy);
        ActivePolicy::from_file(&project.path(POLICY)).unwrap().valid().unwrap().needs()
    };
    let few = needs(
        "groups: { unused: { teams: a/b } }\nrules: [{ name: gate, forbid: true }, { name: interface }]",
    );
    assert_eq!(few, Default::default());
    let all = needs(
        "released: v*\nrules: [{ name: r, require: { teams: a/b }, when: { labels: x, not: { commit-message: x } } }]",
    );
    assert!(all.permissions && all.labels && all.commit_messages);
    assert_eq!(all.teams, [Team::new("a/b")].into());
}
