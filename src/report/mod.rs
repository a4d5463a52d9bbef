//! A verdict in words: one file per format, each a pure function of the [`Verdict`].

mod annotation;
pub mod api;
mod codequality;
mod comment;
pub mod escape;
mod github;
mod json;
mod junit;
mod markdown;
pub mod rules;
mod sarif;
mod text;
mod words;

pub use comment::{
    MAX_STATUS_LENGTH, UNDECIDED, error_comment, error_status, inline_comment, status_description,
};
pub use json::json_value;
pub use markdown::{Summary, summary};
pub use words::{counted, totals};

use crate::verdict::Verdict;

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, clap::ValueEnum)]
pub enum Format {
    /// For a terminal or a log, with source snippets
    #[default]
    Text,
    /// Everything, for programs
    Json,
    /// As in the comment on a pull request
    Markdown,
    /// SARIF 2.1.0, for code scanning
    Sarif,
    /// JUnit XML, with a test case per rule
    Junit,
    /// GitLab Code Quality
    Codequality,
    /// Annotations for GitHub Actions
    Github,
}

/// The whole report. Only [`Format::Text`] has colour.
pub fn render(verdict: &Verdict, format: Format, colour: bool) -> String {
    let _span = tracing::info_span!("report").entered();
    match format {
        Format::Text => text::render(verdict, colour),
        Format::Json => json::render(verdict),
        Format::Markdown => summary(verdict, &Summary::default()),
        Format::Sarif => sarif::render(verdict),
        Format::Junit => junit::render(verdict),
        Format::Codequality => codequality::render(verdict),
        Format::Github => github::render(verdict),
    }
}
