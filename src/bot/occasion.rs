//! Why a round is run, and what follows from that.

#[derive(Debug, Clone, Copy)]
pub(super) enum Occasion {
    Event,
    Sweep(Visit),
}

/// How a sweep treats one status.
#[derive(Debug, Clone, Copy)]
pub(super) struct Visit {
    /// Whether the sweep has found nothing against the status that stands, so that a passing fault leaves it alone.
    pub keeps_status: bool,
    pub talk: Talk,
    pub absent: Absent,
}

/// Whether comments, replies and review requests are added.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Talk {
    Now,
    /// By a later sweep, since statuses come first while the quota is short.
    Later,
    /// Not until something happens on the pull request.
    Never,
}

impl Occasion {
    pub fn absent(self) -> Absent {
        if let Self::Sweep(visit) = self { visit.absent } else { Absent::default() }
    }

    pub fn talk(self) -> Talk {
        if let Self::Sweep(visit) = self { visit.talk } else { Talk::Now }
    }

    pub fn keeps_status(self) -> bool {
        matches!(self, Self::Sweep(visit) if visit.keeps_status)
    }
}

/// What a sweep has just seen not to exist, so that no request need be spent on it.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Absent {
    pub status: bool,
    pub reviews: bool,
    pub comments: bool,
}
