//! The comments that the first release wrote, for the change below, are taken over in place.

use serde_json::Value;

use super::Scene;
use crate::gate::{CAST, POLICY_PATH, assert_has};
use crate::stand_in::github::state::Comment;

const POLICY: &str = r"
rules:
  - { name: breaks, when: { findings: [breaking] }, require: { users: [ada, bo] } }
  - { name: casts, when: { added: 'const_cast<\w+>' }, require: { users: [ada] } }
";
const MODULE: &str = "pkg/__init__.py";
const BEFORE: &str =
    "def f(a, b=1): ...\n\n\ndef g(x): ...\n\n\nclass C:\n    def m(self, y): ...\n\n\nLIMIT = 3\n";
const AFTER: &str = "def f(size, b=2): ...\n\n\nclass C:\n    def m(self, y, z): ...\n";

fn ids(scene: &Scene) -> Vec<u64> {
    let pull = scene.state().pull(scene.pull).clone();
    pull.comments.iter().chain(&pull.inline).map(|comment| comment.id).collect()
}

#[test]
fn none_is_added_or_deleted_nobody_is_asked_again_and_a_line_keeps_one_open() {
    let scene = Scene::with_base(&[(POLICY_PATH, POLICY), (MODULE, BEFORE)], &[(MODULE, AFTER), CAST]);
    let sample: Value = serde_json::from_str(include_str!("../../../data/first-comments.json")).unwrap();
    let text = |value: &Value| value.as_str().unwrap().to_owned();
    {
        let mut state = scene.state();
        let by = state.bot.clone();
        assert_eq!(state.comment(1, "pat", "/opgate recheck").id, 2, "the sample's reply is to this id");
        for body in sample["conversation"].as_array().unwrap() {
            state.comment(1, &by, &text(body));
        }
        for old in sample["lines"].as_array().unwrap() {
            let place = Some((text(&old["path"]), text(&old["side"]), old["line"].as_u64().unwrap()));
            let comment = Comment {
                id: state.tick(),
                by: by.clone(),
                body: text(&old["body"]),
                place,
                ..Comment::default()
            };
            state.pull(1).inline.push(comment);
        }
    }
    let before = ids(&scene);
    let posted = scene.is("pending");
    assert_eq!((ids(&scene), posted.requested.len()), (before, 0));
    assert_has(posted.summary(), "needs approval from `@ada`");
    let open: Vec<_> =
        posted.inline.iter().filter(|(.., body)| body.starts_with("<!-- opgate:1 open")).collect();
    assert_eq!(open.iter().map(|(_, line, _)| *line).collect::<Vec<_>>(), [1, 4, 5, 11, 2]);
    assert_has(&open[0].2, "`a` is now `size`; the default of `b`");
    assert_eq!(scene.is("pending"), posted);
}
