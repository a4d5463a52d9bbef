//! The bot: from a trigger, through an evaluation, to what is posted on the forge.
//!
//! It keeps nothing between runs. A trigger only says where to look; the state is always read afresh.

mod change;
mod commands;
pub mod event;
mod gate;
mod inline;
mod judge;
mod marker;
pub mod outputs;
mod poster;
mod queue;
mod reconcile;
mod record;
mod status;
pub mod tensors;

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::path::PathBuf;

use crate::error::{Error, Result};
use crate::forge::{Answer, Failure, Forge, Pull, Pulls};
use crate::git::{CommitId, Objects};
use crate::policy::{Login, Permission};
use crate::verdict::Verdict;
use gate::Occasion;
use poster::Poster;
pub use queue::{QueueBranch, QueueGroup};

/// What there is to look at.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Trigger {
    Pull(u64),
    /// The open pull requests with this head.
    Head(CommitId),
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
    permissions: RefCell<BTreeMap<Login, Option<Permission>>>,
    run: RefCell<Run>,
}

/// Must be run by `block_on` of a runtime with worker threads.
pub async fn run(forge: &impl Forge, trigger: Trigger, options: &Options) -> Run {
    let bot = Bot {
        forge,
        options,
        poster: Poster::new(forge, options.dry_run),
        objects: Objects::new(&options.workspace, forge.remote()),
        permissions: RefCell::default(),
        run: RefCell::default(),
    };
    if let Err(error) = bot.follow(trigger).await {
        bot.run.borrow_mut().errors.push(error);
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
            Trigger::Head(head) => {
                let pulls = self.forge.open_pulls(Pulls::At(head)).await?;
                if pulls.is_empty() {
                    self.note(format!("no open pull request has the head {} any more", head.short()));
                }
                for group in by_status(pulls) {
                    self.gate(group, Occasion::Event).await;
                }
            }
            Trigger::Sweep => self.sweep().await?,
        }
        Ok(())
    }

    async fn sweep(&self) -> Result<()> {
        let mut tips = BTreeMap::new();
        let groups = by_status(self.forge.open_pulls(Pulls::All).await?);
        if groups.is_empty() {
            self.note("no pull request is open".to_owned());
        }
        for group in groups {
            if !tips.contains_key(&group[0].target) {
                tips.insert(group[0].target.clone(), self.tips(&group[0].target).await.ok());
            }
            let known = tips[&group[0].target];
            self.gate(group, Occasion::Sweep(known)).await;
            if self.poster.is_limited() {
                let help = "the next sweep goes on from here";
                return Err(Error::new("the sweep stopped at the forge's rate limit").help(help));
            }
        }
        Ok(())
    }

    /// Turns a failure into our error, and lets a sweep know of a rate limit.
    fn trouble(&self, failure: Failure) -> Error {
        self.poster.saw(&failure);
        failure.into()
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
}

/// A status belongs to a commit, so pull requests with the same head and target share one.
fn by_status(pulls: Vec<Pull>) -> Vec<Vec<Pull>> {
    let (mut groups, mut index) = (Vec::<Vec<Pull>>::new(), BTreeMap::new());
    for pull in pulls {
        let at = *index.entry((pull.head, pull.target.clone())).or_insert(groups.len());
        match groups.get_mut(at) {
            // A list that shifts between its pages names one twice.
            Some(group) if group.iter().any(|other| other.number == pull.number) => {}
            Some(group) => group.push(pull),
            None => groups.push(vec![pull]),
        }
    }
    groups
}
