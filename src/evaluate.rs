//! The synchronous pipeline, from two revisions and the reviews to a verdict.
