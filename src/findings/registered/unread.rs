//! Registrations that cannot be read, and that a change has touched.

use std::collections::BTreeSet;

use crate::findings::catalogue::op;
use crate::findings::{Finding, Fingerprint, NotRead, Place, Side};
use crate::surface::registry::{Registry, Unread, Why};

/// Those of one side that the other has not, in the same spelling.
fn only_in<'u>(own: &'u [Unread], other: &[Unread]) -> Vec<&'u Unread> {
    let spellings: BTreeSet<&str> = other.iter().map(|unread| unread.spelling.as_str()).collect();
    own.iter().filter(|unread| !spellings.contains(unread.spelling.as_str())).collect()
}

/// The statements and files that could not be read on one side, and are not the same on the other.
pub(super) struct Doubts<'u> {
    gone: Vec<&'u Unread>,
    new: Vec<&'u Unread>,
    /// Those of `new` that may have taken the place of what could be read.
    hiding: Vec<&'u Unread>,
}

impl<'u> Doubts<'u> {
    pub fn between([base, head]: &'u [Vec<Unread>; 2]) -> Self {
        Self { gone: only_in(base, head), new: only_in(head, base), hiding: Vec::new() }
    }

    /// Whether what seems to have come or gone with a stem may only have become readable, or unreadable.
    pub fn hide(&mut self, stem: &str, [base, head]: [&Registry; 2]) -> bool {
        let hiding = self.new.iter().find(|unread| may_hold(unread, stem, base, head));
        self.hiding.extend(hiding);
        hiding.is_some() || self.gone.iter().any(|unread| may_hold(unread, stem, head, base))
    }

    /// What is computed and merely new can break nobody.
    pub fn findings(&self) -> Vec<Finding> {
        let counts = |unread: &&&Unread| unread.why != Why::Computed || self.hiding.contains(unread);
        let new = self.new.iter().filter(counts).map(|unread| (unread, Side::Head));
        let mut subjects = BTreeSet::new();
        let all = new.chain(self.gone.iter().map(|unread| (unread, Side::Base)));
        all.filter(|(unread, _)| subjects.insert(subject(unread)))
            .map(|(unread, side)| self.finding(unread, side))
            .collect()
    }

    fn finding(&self, unread: &Unread, side: Side) -> Finding {
        let rule = if matches!(unread.why, Why::InvalidFile(_)) {
            op::FILE_UNVERIFIED
        } else {
            op::REGISTRATION_UNVERIFIED
        };
        let message = match (&unread.why, side) {
            (Why::Computed, _) => format!("a registration has changed, and {}", unread.why),
            (why, Side::Base) => {
                format!("it could not be read before the change, so it cannot be compared: {why}")
            }
            (why, Side::Head) => format!("it cannot be read: {why}"),
        };
        let alike = self.gone.iter().chain(&self.new).filter(|other| subject(other) == subject(unread));
        let content = Fingerprint::of(alike.map(|other| &other.spelling)).to_string();
        Finding {
            content: Some(content),
            ..Finding::new(rule, subject(unread), message, Place::at(&unread.site, side))
        }
    }
}

/// Whether `unread`, which is on the `own` side, may hold what the `other` side shows of a stem.
fn may_hold(unread: &Unread, stem: &str, other: &Registry, own: &Registry) -> bool {
    let paths = |side: &Registry| -> Vec<_> {
        let definitions = side.definitions.iter().map(|definition| &definition.op.declaration.site);
        let kernels = side.kernels.iter().filter(|_| side.definitions.is_empty()).map(|kernel| &kernel.site);
        definitions
            .chain(kernels)
            .chain(side.saved.iter().map(|saved| &saved.site))
            .map(|site| site.path.clone())
            .collect()
    };
    let has_left_its_file =
        paths(other).contains(&unread.site.path) && !paths(own).contains(&unread.site.path);
    match &unread.stem {
        Some(named) => named == stem && !paths(other).is_empty(),
        None => has_left_its_file,
    }
}

fn subject(unread: &Unread) -> &str {
    unread.stem.as_deref().unwrap_or(&unread.site.path)
}

/// The changed files that have something that cannot be read at head.
pub fn not_read(at_head: &[Unread]) -> impl Iterator<Item = NotRead> {
    at_head.iter().map(|unread| NotRead {
        path: unread.site.path.to_string(),
        reason: format!("line {}: {}", unread.site.span.line, unread.why),
    })
}
