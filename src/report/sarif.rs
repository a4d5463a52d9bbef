//! SARIF 2.1.0, for code scanning.

use std::collections::BTreeMap;

use serde_json::{Value, json};

use super::annotation::{self, Annotation, Level};
use super::escape;
use crate::verdict::Verdict;

pub(super) fn render(verdict: &Verdict) -> String {
    let annotations = annotation::all(verdict);
    let rules: BTreeMap<_, _> = annotations.iter().map(|annotation| (&annotation.id, annotation)).collect();
    escape::json(&json!({
        "$schema": "https://json.schemastore.org/sarif-2.1.0.json",
        "version": "2.1.0",
        "runs": [{
            "tool": { "driver": {
                "name": "opgate",
                "version": env!("CARGO_PKG_VERSION"),
                "rules": rules.into_values().map(rule).collect::<Value>(),
            } },
            "columnKind": "unicodeCodePoints",
            "results": annotations.iter().map(result).collect::<Value>(),
            "properties": {
                "verdict": verdict.outcome.name(),
                "base": verdict.base.to_string(),
                "head": verdict.head.to_string(),
            },
        }],
    }))
}

fn rule(annotation: &Annotation<'_>) -> Value {
    let Some(finding) = annotation.finding else {
        let meaning = match annotation.id.as_str() {
            annotation::NOT_READ => "A changed file defines an interface, and not all of it can be read.",
            _ => "The repository's approval policy applies.",
        };
        return json!({ "id": annotation.id, "shortDescription": message(meaning) });
    };
    json!({
        "id": annotation.id,
        "shortDescription": message(finding.rule.meaning),
        "fullDescription": message(finding.rule.meaning),
        "help": message(finding.rule.help),
        "properties": { "tags": [finding.class().name()] },
    })
}

fn result(annotation: &Annotation<'_>) -> Value {
    let region = match annotation.span {
        Some(span) if span.width > 0 => {
            json!({ "startLine": span.line, "startColumn": span.column, "endColumn": span.column + span.width })
        }
        span => json!({ "startLine": span.map_or(1, |span| span.line) }),
    };
    let file = json!({ "uri": escape::url_path(annotation.path) });
    let mut location = json!({ "physicalLocation": { "artifactLocation": file, "region": region } });
    if let Some(finding) = annotation.finding {
        location["logicalLocations"] = json!([{ "fullyQualifiedName": finding.subject }]);
    }
    json!({
        "ruleId": annotation.id,
        "level": if annotation.level == Level::Note { "note" } else { "error" },
        "message": message(&annotation.lines.join("\n")),
        "locations": [location],
        "partialFingerprints": { "opgate/v1": annotation.fingerprint.to_string() },
    })
}

/// Even in SARIF's plain text, `{0}` is a placeholder and `[text](target)` a link.
fn message(text: &str) -> Value {
    json!({ "text": text.replace('{', "{{").replace('}', "}}").replace("](", "]\\(") })
}
