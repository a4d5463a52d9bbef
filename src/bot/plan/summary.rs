//! The one summary comment, which is edited in place.

use std::collections::BTreeSet;

use super::{MAX_COMMENT, Reach, Topic};
use crate::bot::marker::{self, Marker, same_body};
use crate::forge::Write;
use crate::report::{self, Summary};

const FOOTER: &str = "Comment `/opgate recheck` to check again, or `/opgate help` for more.";

/// `asked` are all whose review will have been requested by then.
pub(super) fn plan<'a>(topic: &Topic<'a>, asked: BTreeSet<String>) -> Option<Write<'a>> {
    let (pull, body) = (&topic.read.pull, Marker::Summary { asked }.on(&text(topic)?));
    match topic.summary() {
        Some(comment) if same_body(&comment.body, &body) => None,
        Some(comment) => Some(Write::Edit { pull, comment, body }),
        None => Some(Write::Comment { pull, body }),
    }
}

pub(super) fn is_current(topic: &Topic<'_>) -> bool {
    topic
        .summary()
        .zip(text(topic))
        .is_some_and(|(comment, text)| same_body(marker::text(&comment.body), &text))
}

/// `None` where there is no summary, and none is to be added.
fn text(topic: &Topic<'_>) -> Option<String> {
    if let Err(error) = &topic.judged.verdict {
        // A passing fault is worth no comment of its own, but an earlier verdict must not stand.
        let gets_one = topic.reach == Reach::Everything && topic.judged.is_final;
        return if gets_one || topic.summary().is_some() { Some(report::error_comment(error)) } else { None };
    }
    let options =
        Summary { limit: Some(MAX_COMMENT), files_url: topic.files_url.as_deref(), footer: Some(FOOTER) };
    Some(report::summary(topic.verdict_to_show()?, &options))
}
