//! `opgate explain`, and the page made from the catalogue.

use opgate::findings::catalogue;

use crate::support::Project;

#[test]
fn the_rules_page_is_current() {
    let page = Project::new().opgate(&["explain", "--markdown"]).exits(0).stdout;
    assert!(
        page == include_str!("../../../docs/rules.md"),
        "run: cargo run -- explain --markdown > docs/rules.md"
    );
}

#[test]
fn a_rule_is_explained_with_an_example_and_the_way_out() {
    let rule = catalogue::find("op-param-renamed").unwrap();
    let run = Project::new().opgate(&["explain", rule.id]).exits(0);
    run.says(rule.meaning).says("int axis").says("int dim").says(rule.help);
}

#[test]
fn classes_and_built_in_rules_are_explained_and_all_rules_listed() {
    let project = Project::new();
    project.opgate(&["explain", "drift"]).exits(0).says("drift-params");
    project.opgate(&["explain", "gate"]).exits(0).says("policy file");
    let list = project.opgate(&["explain"]).exits(0).stdout;
    assert!(catalogue::all().all(|rule| list.contains(rule.id)));
}

#[test]
fn a_misspelt_rule_gets_a_suggestion() {
    Project::new().opgate(&["explain", "drift-parms"]).exits(2).says("did you mean `drift-params`?");
}
