//! The report formats, on verdicts made by hand.

mod formats;
mod hostile;
mod rules;
mod samples;
