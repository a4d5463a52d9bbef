//! The bot: from a trigger, through an evaluation, to what is posted on the forge.
//!
//! It keeps nothing between runs. A trigger only says where to look; the state is always read afresh.
//! A round of `gate` is `observe`, then `judge`, then `plan`, which is pure, and then `apply`.

mod apply;
mod change;
mod commands;
pub mod event;
mod gate;
mod grounds;
mod judge;
mod marker;
mod observe;
mod occasion;
pub mod outputs;
mod plan;
mod poster;
mod publish;
mod queue;
mod record;
mod reviewers;
mod status;
mod sweep;
pub mod tensors;

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use jiff::Timestamp;

use crate::error::{Error, Result};
use crate::forge::{Answer, Coverage, Failure, Forge, Pull, Pulls};
use crate::git::{CommitId, Objects};
use crate::policy::{Login, Permission, Team};
use crate::verdict::Verdict;
use occasion::Occasion;
use poster::Poster;
pub use queue::{QueueBranch, QueueGroup};

/// What there is to look at.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Trigger {
    Pull(u64),
    /// The open pull requests with this head. They were updated after `since`, if that is known.
    Head {
        head: CommitId,
        since: Option<Timestamp>,
    },
    Queue(QueueGroup),
    /// Every open pull request that has changed.
    Sweep,
    /// Nothing, and why.
    Nothing(String),
}

#[derive(Debug, Clone)]
pub struct Options {
    /// A clone here saves fetching the commits that it has.
    pub workspace: PathBuf,
    /// A path in the target branch.
    pub policy: Option<String>,
    pub dry_run: bool,
    /// Whether a head that has a status of ours is left alone.
    pub if_unchecked: bool,
}

/// What a run came to.
#[derive(Debug, Default)]
pub struct Run {
    /// By pull request, in the order of their evaluation.
    pub verdicts: Vec<(u64, Result<Verdict>)>,
    /// What went wrong apart from the evaluations.
    pub errors: Vec<Error>,
    /// What was written, or in a dry run would have been.
    pub writes: Vec<String>,
    /// Why something was left alone.
    pub notes: Vec<String>,
    /// How many pull requests a sweep left to the next.
    pub postponed: usize,
    /// Whether a verdict is not on the forge as a status, so that only the exit status can tell it.
    pub unposted: bool,
    /// Whether the token was refused a write.
    pub read_only: bool,
}

impl Run {
    /// The verdict that stands for the run.
    pub fn worst(&self) -> Option<&Result<Verdict>> {
        status::worst(&self.verdicts).map(|(_, verdict)| verdict)
    }
}

struct Bot<'a, F> {
    forge: &'a F,
    options: &'a Options,
    poster: Poster<'a, F>,
    objects: Objects,
    known: change::Known,
    permissions: RefCell<BTreeMap<Login, Option<Permission>>>,
    teams: RefCell<BTreeMap<Team, BTreeSet<Login>>>,
    run: RefCell<Run>,
}

/// Must be run by `block_on` of a runtime with worker threads.
pub async fn run(forge: &impl Forge, trigger: Trigger, options: &Options) -> Run {
    let bot = Bot {
        forge,
        options,
        poster: Poster::new(forge, options.dry_run),
        objects: Objects::new(&options.workspace, forge.remote()),
        known: change::Known::default(),
        permissions: RefCell::default(),
        teams: RefCell::default(),
        run: RefCell::default(),
    };
    if let Err(error) = bot.follow(trigger).await {
        bot.report(error);
    }
    let (writes, read_only) = bot.poster.finish();
    let run = bot.run.into_inner();
    Run { writes, read_only, unposted: run.unposted || options.dry_run, ..run }
}

impl<F: Forge> Bot<'_, F> {
    async fn follow(&self, trigger: Trigger) -> Result<()> {
        match trigger {
            Trigger::Nothing(why) => self.note(why),
            Trigger::Queue(group) => self.gate_queue(&group).await,
            Trigger::Pull(number) => match self.forge.pull(number).await? {
                pull if pull.open => self.gate(vec![pull], Occasion::Event).await,
                _ => self.note(format!("#{number} is closed")),
            },
            Trigger::Head { head, .. } if self.options.if_unchecked && self.is_checked(head).await? => {
                self.note(format!("{} has been checked", head.short()));
            }
            Trigger::Head { head, since } => {
                let pulls = self.forge.open_pulls(Pulls::At { head, since }).await?;
                if pulls.is_empty() {
                    self.note(format!("no open pull request has the head {}", head.short()));
                }
                for group in by_status(pulls, |pull| pull) {
                    self.gate(group, Occasion::Event).await;
                }
            }
            Trigger::Sweep => self.sweep().await?,
        }
        Ok(())
    }

    async fn is_checked(&self, head: CommitId) -> Answer<bool> {
        let Some(Coverage { statuses, targets_of_forks }) = self.forge.coverage(head).await? else {
            return Ok(false);
        };
        let checked: Vec<_> = statuses.iter().filter_map(|name| name.strip_prefix(status::PREFIX)).collect();
        Ok(!checked.is_empty() && targets_of_forks.iter().all(|target| checked.contains(&target.as_str())))
    }

    /// Turns a failure into our error, and lets a sweep know of a rate limit.
    fn trouble(&self, failure: Failure) -> Error {
        self.poster.saw(&failure);
        failure.into()
    }

    /// Fails the run, which goes on.
    fn report(&self, error: Error) {
        self.run.borrow_mut().errors.push(error);
    }

    fn note(&self, note: String) {
        self.run.borrow_mut().notes.push(note);
    }

    /// Git and evaluation block. No request may be in flight meanwhile, or it would time out unheard.
    fn with_objects<T>(&self, work: impl FnOnce(&Objects) -> T) -> T {
        tokio::task::block_in_place(|| work(&self.objects))
    }

    async fn permission(&self, login: &Login) -> Answer<Option<Permission>> {
        let known = self.permissions.borrow().get(login).copied();
        let permission = match known {
            Some(permission) => permission,
            None => self.forge.permission(login).await?,
        };
        self.permissions.borrow_mut().insert(login.clone(), permission);
        Ok(permission)
    }

    async fn members(&self, team: &Team) -> Result<BTreeSet<Login>> {
        if let Some(members) = self.teams.borrow().get(team) {
            return Ok(members.clone());
        }
        let members = self.forge.team_members(team).await.map_err(|failure| {
            if !failure.is_refusal() {
                return self.trouble(failure);
            }
            Error::new(format!("the team `{team}` cannot be read with this token ({})", failure.message))
                .help(
                    "check its name and use a token that may read members, or list the people under `groups`",
                )
        })?;
        self.teams.borrow_mut().insert(team.clone(), members.clone());
        Ok(members)
    }
}

/// A status belongs to a commit, so pull requests with the same head and target share one.
fn by_status<T>(items: Vec<T>, pull_of: impl Fn(&T) -> &Pull) -> Vec<Vec<T>> {
    let (mut groups, mut index) = (Vec::<Vec<T>>::new(), BTreeMap::new());
    for item in items {
        let pull = pull_of(&item);
        let at = *index.entry((pull.head, pull.target.clone())).or_insert(groups.len());
        match groups.get_mut(at) {
            // A list that shifts between its pages names one twice.
            Some(group) if group.iter().any(|other| pull_of(other).number == pull.number) => {}
            Some(group) => group.push(item),
            None => groups.push(vec![item]),
        }
    }
    groups
}
