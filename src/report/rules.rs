//! The rule catalogue in words: `opgate explain` and `docs/rules.md`.

use std::fmt::Write;

use super::words;
use crate::config::file::Lasts;
use crate::error::{Error, Result};
use crate::findings::{Class, Rule, catalogue};
use crate::policy::{self, ActivePolicy, Effect};
use crate::verdict::Part;

/// The rules that every policy starts with.
const BUILT_IN: [(&str, &str); 2] = [
    (
        "interface",
        "Takes every breaking, drift or unverified finding that the policy neither allows nor puts under a rule \
         that requires or forbids. One person with write access must approve.",
    ),
    (
        "gate",
        "Takes edits to the policy file, and to the CI files that could switch the gate off. Of the workflows and \
         actions of GitHub, Gitea and Forgejo, those are the ones that mention opgate, that may write a status or a \
         check, or that cannot be read, and all that they call. One person with write access must approve.",
    ),
];

/// Explains a rule, a class of findings or a built-in policy rule.
pub fn explain(name: &str) -> Result<String> {
    if let Some(rule) = catalogue::find(name) {
        let example = |text: &str| -> String {
            let text = if text.is_empty() { "(nothing)" } else { text };
            text.lines().map(|line| format!("    {line}").trim_end().to_owned() + "\n").collect()
        };
        let (before, after) = (example(rule.before), example(rule.after));
        return Ok(format!(
            "{}[{}]\n\n{}\n\nBefore:\n\n{before}\nAfter:\n\n{after}\nWay out: {}.\n\n{}\n",
            rule.class,
            rule.id,
            rule.meaning,
            rule.help,
            approval(rule.class)
        ));
    }
    if let Some(class) = Class::ALL.into_iter().find(|class| class.name() == name) {
        return Ok(format!(
            "{class}: {}\n{}\n\n{}",
            class.meaning(),
            approval(class),
            table(of_class(class))
        ));
    }
    if let Some((_, meaning)) = BUILT_IN.iter().find(|(id, _)| *id == name) {
        return Ok(format!(
            "{name} (a built-in policy rule)\n\n{meaning}\nA rule of the same name in the policy replaces it.\n"
        ));
    }
    Err(unknown(name, &[]))
}

/// The same, where a policy is in force: its rules come first, the built-in ones among them.
pub fn explain_under(policy: &ActivePolicy, name: &str) -> Result<String> {
    let Some(rule) = policy.rules().iter().find(|rule| rule.name == name) else {
        return explain(name).map_err(|_| unknown(name, policy.rules()));
    };
    let mut text = format!("{name} (a rule of {})\n\n", policy.path().unwrap_or("every policy"));
    if let Some(why) = &rule.why {
        text += &format!("{}\n\n", why.trim());
    }
    text += &format!("When: {}\n", rule.condition_text());
    text += &match &rule.effect {
        Effect::Inform => "Then: it only points that out.\n".to_owned(),
        Effect::Allow => "Then: no other rule sees that.\n".to_owned(),
        Effect::Forbid => "Then: the change cannot be merged, whoever approves.\n".to_owned(),
        Effect::Require(parts) => approvers(parts, rule.lasts),
    };
    // A rule of the policy may be named after the findings that it is about.
    if catalogue::find(name).is_some() || Class::ALL.iter().any(|class| class.name() == name) {
        text += &format!("\n{}", explain(name)?);
    }
    Ok(text)
}

fn approvers(parts: &[Part], lasts: Lasts) -> String {
    let mut text = format!("Needs the approval of: {}\n", words::missing(parts));
    if parts.len() > 1 {
        text += "Nobody counts for two of these.\n";
    }
    if parts.iter().any(|part| !part.ask.is_empty()) {
        text += &format!("Asked first: {}\n", words::logins(parts.iter().flat_map(|part| &part.ask)));
    }
    text + match lasts {
        Lasts::Evidence => "An approval lasts until the rule fires on something new.\n",
        Lasts::Rule => "An approval lasts whatever is pushed later.\n",
    }
}

fn unknown(name: &str, of_policy: &[policy::Rule]) -> Error {
    let mut known: Vec<&str> = catalogue::all().map(|rule| rule.id).collect();
    known.extend(Class::ALL.map(Class::name).into_iter().chain(BUILT_IN.map(|(id, _)| id)));
    known.extend(of_policy.iter().map(|rule| rule.name.as_str()));
    let guess =
        crate::suggest::nearest(name, known).map(|id| format!("did you mean `{id}`? ")).unwrap_or_default();
    Error::new(format!("there is no rule `{name}`"))
        .help(format!("{guess}`opgate explain` lists those of findings"))
}

/// Every rule, a line each.
pub fn list() -> String {
    let section = |class: Class| format!("{class}: {}\n{}", class.meaning(), table(of_class(class)));
    Class::ALL.map(section).join("\n")
}

fn of_class(class: Class) -> impl Iterator<Item = Rule> {
    catalogue::all().filter(move |rule| rule.class == class)
}

fn table(rules: impl Iterator<Item = Rule>) -> String {
    let width = catalogue::all().map(|rule| rule.id.len()).max().unwrap_or_default();
    rules.map(|rule| format!("  {:width$}  {}\n", rule.id, rule.meaning)).collect()
}

fn approval(class: Class) -> &'static str {
    if class.needs_approval() {
        "Unless the policy says otherwise, one person with write access must approve."
    } else {
        "No approval is needed unless the policy asks for it."
    }
}

/// The text of `docs/rules.md`.
pub fn page() -> String {
    let mut page = String::from(
        "# Rules\n\nEvery finding has a rule id and a class, and a policy's `findings` key takes either. \
         `opgate explain RULE` prints an entry of this page.\n\nThe page is made from `src/findings/catalogue/`. \
         After editing that, run `cargo run -- explain --markdown > docs/rules.md`.\n\n\
         | Class | Meaning | Needs approval by default | Rules |\n|---|---|---|---|\n",
    );
    for class in Class::ALL {
        let links: Vec<_> = of_class(class).map(|rule| format!("[{0}](#{0})", rule.id)).collect();
        let needs = if class.needs_approval() { "yes" } else { "no" };
        let _ = writeln!(page, "| `{class}` | {} | {needs} | {} |", class.meaning(), links.join(", "));
    }
    page += "\n## Built-in policy rules\n\nA rule of the same name in the policy replaces either.\n\n";
    page.extend(BUILT_IN.map(|(id, meaning)| format!("- `{id}`: {meaning}\n")));
    for class in Class::ALL {
        let _ = writeln!(page, "\n## Class `{class}`");
        for rule in of_class(class) {
            let (id, meaning, diff, help) = (rule.id, rule.meaning, example_diff(rule), rule.help);
            let _ = writeln!(page, "\n### {id}\n\n{meaning}\n\n```diff\n{diff}```\n\nWay out: {help}.");
        }
    }
    page
}

fn example_diff(rule: Rule) -> String {
    let [before, after] = [rule.before, rule.after].map(|text| text.lines().collect::<Vec<_>>());
    let diff = similar::TextDiff::from_slices(&before, &after);
    diff.iter_all_changes()
        .map(|change| format!("{} {}", change.tag(), change.value()).trim_end().to_owned() + "\n")
        .collect()
}
