//! What the stand-in knows, and what people can do to it.

use std::collections::BTreeMap;

use git2::Oid;

use super::super::git::{Hosted, Patch};
use super::quota::Quota;

#[derive(Debug, Clone)]
pub struct State {
    pub git: Hosted,
    pub default_branch: String,
    /// The account of the workflow's token.
    pub bot: String,
    /// Roles by login. Anyone else may read.
    pub roles: BTreeMap<String, &'static str>,
    /// Members by slug. A team that is left out is not found, like one that the token may not read.
    pub teams: BTreeMap<String, Vec<String>>,
    pub pulls: Vec<Pull>,
    pub statuses: Vec<Status>,
    pub read_only: bool,
    /// Whether a force-push or a merge moves approvals to the new head, as GitHub has been seen to do.
    pub moves_approvals: bool,
    /// Whether the fork that the pull requests come from is private, and so not for the token to read.
    pub hides_fork: bool,
    /// Whether GraphQL knows of stacks, as Enterprise Server's does not.
    pub has_stacks: bool,
    /// The numbers of the one stack's pull requests, lowest first.
    pub stack: Vec<u64>,
    /// What the workflow's token has spent in this hour.
    pub quota: Quota,
    /// Counts seconds, and gives each thing its id.
    pub clock: u64,
}

#[derive(Debug, Clone)]
pub struct Pull {
    pub number: u64,
    pub author: String,
    pub title: String,
    pub labels: Vec<String>,
    pub open: bool,
    pub draft: bool,
    pub locked: bool,
    pub merged: Option<u64>,
    pub updated: u64,
    /// The branch that it goes into, which in a stack is the one below.
    pub target: String,
    /// Where the target was when the pull request was opened. GitHub does not keep it fresh either.
    pub stale_base: Oid,
    pub head: Oid,
    pub reviews: Vec<Review>,
    pub comments: Vec<Comment>,
    pub inline: Vec<Comment>,
    pub events: Vec<(u64, Event)>,
    /// Each head that it has had, and since when.
    pub heads: Vec<(u64, Oid)>,
    /// Logins, and teams as `acme/slug`.
    pub requested: Vec<String>,
}

#[derive(Debug, Clone)]
pub enum Event {
    ForcePush { before: Oid, after: Oid },
    ForcePushBelow { before: Oid, after: Oid },
    Retarget,
}

#[derive(Debug, Clone)]
pub struct Review {
    pub id: u64,
    pub by: String,
    pub state: &'static str,
    pub commit: Oid,
}

#[derive(Debug, Clone, Default)]
pub struct Comment {
    pub id: u64,
    pub by: String,
    pub body: String,
    pub updated: u64,
    /// Path, side and line.
    pub place: Option<(String, String, u64)>,
    pub resolved: bool,
    pub edited: bool,
    pub reactions: u64,
}

#[derive(Debug, Clone)]
pub struct Status {
    pub id: u64,
    pub by: String,
    pub commit: String,
    pub context: String,
    pub state: String,
    pub description: String,
    pub url: Option<String>,
}

impl State {
    pub fn new(git: Hosted) -> Self {
        Self {
            git,
            default_branch: "main".to_owned(),
            bot: "github-actions[bot]".to_owned(),
            roles: [("ada", "write"), ("bo", "write"), ("mae", "maintain")]
                .map(|(who, role)| (who.to_owned(), role))
                .into(),
            teams: [("api".to_owned(), vec!["ada".to_owned()])].into(),
            pulls: Vec::new(),
            statuses: Vec::new(),
            read_only: false,
            moves_approvals: false,
            hides_fork: false,
            has_stacks: true,
            stack: Vec::new(),
            quota: Quota::default(),
            clock: 0,
        }
    }

    pub fn tick(&mut self) -> u64 {
        self.clock += 1;
        self.clock
    }

    pub fn pull(&mut self, number: u64) -> &mut Pull {
        &mut self.pulls[number as usize - 1]
    }

    /// For what counts as an update of it.
    fn touch(&mut self, number: u64) -> &mut Pull {
        let now = self.clock;
        self.pull(number).updated = now;
        self.pull(number)
    }

    /// Moves the clock on, and renews the quota.
    pub fn pass_hours(&mut self, hours: u64) {
        self.clock += hours * 3600;
        self.quota = Quota { limit: self.quota.limit, ..Quota::default() };
    }

    /// The branch whose rules it is held to.
    pub fn stack_base(&self, pull: &Pull) -> Option<&str> {
        self.stack.contains(&pull.number).then(|| self.pulls[self.stack[0] as usize - 1].target.as_str())
    }

    pub fn open(&mut self, author: &str, target: &str, revision: &str) -> u64 {
        let (number, head) = (self.pulls.len() as u64 + 1, self.git.resolve(revision).unwrap());
        self.git.set_ref(&format!("refs/pull/{number}/head"), head);
        let heads = vec![(self.tick(), head)];
        self.pulls.push(Pull {
            number,
            author: author.to_owned(),
            title: "A change".to_owned(),
            labels: Vec::new(),
            open: true,
            draft: false,
            locked: false,
            merged: None,
            updated: self.clock,
            target: target.to_owned(),
            stale_base: self.git.resolve(target).unwrap(),
            head,
            reviews: Vec::new(),
            comments: Vec::new(),
            inline: Vec::new(),
            events: Vec::new(),
            heads,
            requested: Vec::new(),
        });
        number
    }

    pub fn push(&mut self, number: u64, revision: &str) {
        let (before, after, now) = (self.pull(number).head, self.git.resolve(revision).unwrap(), self.tick());
        self.git.set_ref(&format!("refs/pull/{number}/head"), after);
        let is_forced = self.git.merge_base(before, after) != Some(before);
        let moves = self.moves_approvals && (is_forced || self.git.parents(after).unwrap().len() > 1);
        let pull = self.touch(number);
        pull.head = after;
        pull.heads.push((now, after));
        pull.events.extend(is_forced.then_some((now, Event::ForcePush { before, after })));
        let moved = pull.reviews.iter_mut().filter(|review| moves && review.state == "APPROVED");
        moved.for_each(|review| review.commit = after);
        if let Some(&[_, above]) = self.stack.windows(2).find(|pair| is_forced && pair[0] == number) {
            self.pull(above).events.push((now, Event::ForcePushBelow { before, after }));
        }
    }

    pub fn retarget(&mut self, number: u64, target: &str) {
        let now = self.tick();
        target.clone_into(&mut self.pull(number).target);
        self.touch(number).events.push((now, Event::Retarget));
    }

    pub fn review(&mut self, number: u64, by: &str, state: &'static str) -> Review {
        let review = Review { id: self.tick(), by: by.to_owned(), state, commit: self.pull(number).head };
        self.touch(number).reviews.push(review.clone());
        self.pull(number).requested.retain(|name| name != by);
        review
    }

    /// Dismisses this person's last review.
    pub fn dismiss(&mut self, number: u64, by: &str) {
        self.pull(number).reviews.iter_mut().rfind(|review| review.by == by).unwrap().state = "DISMISSED";
    }

    pub fn comment(&mut self, number: u64, by: &str, body: &str) -> Comment {
        let id = self.tick();
        let comment =
            Comment { id, by: by.to_owned(), body: body.to_owned(), updated: id, ..Comment::default() };
        self.touch(number).comments.push(comment.clone());
        comment
    }

    /// In the conversation or on a line.
    pub fn find_comment(&mut self, id: u64) -> Option<&mut Comment> {
        let mut all = self.pulls.iter_mut().flat_map(|pull| pull.comments.iter_mut().chain(&mut pull.inline));
        all.find(|comment| comment.id == id)
    }

    pub fn edit(&mut self, id: u64, body: &str) -> Option<Comment> {
        // Nobody edits within a second.
        self.tick();
        let now = self.tick();
        let comment = self.find_comment(id)?;
        (comment.body, comment.updated, comment.edited) = (body.to_owned(), now, true);
        Some(comment.clone())
    }

    /// GitHub lists no more than 3,000.
    pub fn patches(&self, pull: &Pull) -> Vec<Patch> {
        self.git.patches(self.git.resolve(&pull.target).unwrap(), pull.head).into_iter().take(3000).collect()
    }

    pub fn last_status(&self, commit: &str, target: &str) -> Option<&Status> {
        self.statuses
            .iter()
            .rfind(|status| status.commit == commit && status.context == format!("opgate/{target}"))
    }
}
