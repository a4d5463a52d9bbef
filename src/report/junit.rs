//! JUnit XML: a test case for each rule that fired and each finding. It fails exactly when the verdict does.

use std::collections::HashMap;

use quick_junit::{NonSuccessKind, Report, TestCase, TestCaseStatus, TestSuite};

use super::annotation::{self, Level};
use super::escape::line;
use super::words;
use crate::verdict::{FiredRule, Outcome, Verdict};

pub(super) fn render(verdict: &Verdict) -> String {
    let mut report = Report::new("opgate");
    report.add_test_suites([rules(verdict), findings(verdict)].into_iter().filter(|suite| suite.tests > 0));
    report.to_string().expect("writing to memory cannot fail")
}

fn rules(verdict: &Verdict) -> TestSuite {
    let mut suite = TestSuite::new("opgate.rules");
    // Always there, because a report with no test at all is an error to Jenkins.
    let errors = verdict.policy_errors.iter().map(ToString::to_string);
    let lines: Vec<_> = [words::headline(verdict), words::scope(verdict)].into_iter().chain(errors).collect();
    suite.add_test_case(case("opgate", "verdict", verdict.outcome != Outcome::Pass, &lines));
    let reasons = |rule: &FiredRule| -> Vec<String> {
        rule.why
            .iter()
            .cloned()
            .chain(rule.triggers.iter().map(|trigger| words::trigger(verdict, trigger)))
            .collect()
    };
    for fired in words::by_urgency(verdict) {
        let lines =
            [vec![words::demand(fired)], words::reviews(verdict, fired), reasons(&fired.rule)].concat();
        suite.add_test_case(case("opgate.rules", &fired.rule.name, !fired.satisfied, &lines));
    }
    for rule in &verdict.notices {
        suite.add_test_case(case("opgate.rules", &rule.name, false, &reasons(rule)));
    }
    let rules = verdict.not_evaluated.iter().map(|rule| ("opgate.rules", &rule.name, &rule.reason));
    let files = verdict.not_read.iter().map(|file| ("opgate.not-read", &file.path, &file.reason));
    for (class, name, reason) in rules.chain(files) {
        let mut skipped = case(class, name, false, &[]);
        skipped.status = TestCaseStatus::skipped();
        skipped.status.set_message(&*line(reason));
        suite.add_test_case(skipped);
    }
    suite
}

fn findings(verdict: &Verdict) -> TestSuite {
    let mut suite = TestSuite::new("opgate.findings");
    let mut seen = HashMap::new();
    for mut annotation in annotation::all(verdict) {
        let Some(finding) = annotation.finding else { continue };
        // Readers take cases of one name for retries of one test.
        let name = match seen.entry((finding.rule.id, &finding.subject)).and_modify(|n| *n += 1).or_insert(1)
        {
            1 => finding.subject.clone(),
            nth => format!("{} ({nth})", finding.subject),
        };
        annotation.lines.push(format!("at {}", words::position(&finding.place)));
        let class = format!("opgate.{}", annotation.id);
        suite.add_test_case(case(&class, &name, annotation.level != Level::Note, &annotation.lines));
    }
    suite
}

fn case(class: &str, name: &str, failed: bool, lines: &[String]) -> TestCase {
    let lines: Vec<_> = lines.iter().map(|text| line(text)).collect();
    let mut case = TestCase::new(&*line(name), TestCaseStatus::success());
    case.set_classname(class);
    if failed {
        case.status = TestCaseStatus::non_success(NonSuccessKind::Failure);
        case.status.set_message(&*lines[0]).set_description(lines.join("\n"));
    } else if !lines.is_empty() {
        case.set_system_out(lines.join("\n"));
    }
    case
}
