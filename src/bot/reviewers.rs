//! Names the people who are needed with what the forge knows of them, which an evaluation has only for reviewers.

use futures_util::future::try_join_all;

use super::Bot;
use crate::forge::Forge;
use crate::policy::{Directory, Login, who_is_needed};
use crate::report::escape;
use crate::verdict::{Verdict, Who};

/// How many people's access is asked for one pull request.
const MAX_LOOKUPS: usize = 15;

impl<F: Forge> Bot<'_, F> {
    /// Someone's access may rule them out, or let them stand for another. So it is asked of those who are named, until
    /// they stay the same. Tells whether every answer came.
    pub(super) async fn name_reviewers(&self, verdict: &mut Verdict, author: &Login) -> bool {
        let waiting = || verdict.requirements.iter().filter(|fired| fired.is_waiting());
        // Other pull requests of this run add to what is known, and must not change who is named here.
        let mut directory = Directory::default();
        let teams = waiting().flat_map(|fired| &fired.parts).flat_map(|part| &part.teams);
        directory
            .teams
            .extend(teams.filter_map(|team| Some((team.clone(), self.teams.borrow().get(team)?.clone()))));

        // Those who have approved may fit another part than the one that they fill.
        let of_several_parts = waiting().filter(|fired| fired.parts.len() > 1).flat_map(|fired| &fired.parts);
        let mut unknown: Vec<Login> = of_several_parts.flat_map(|part| &part.approved_by).cloned().collect();
        let mut looked_up = Vec::new();
        loop {
            verdict.needed = who_is_needed(&verdict.requirements, Some(author), &directory);
            for reviewer in &verdict.needed.reviewers {
                if let Who::Person(login) = &reviewer.who
                    && !looked_up.contains(login)
                {
                    unknown.push(login.clone());
                }
            }
            unknown.sort();
            unknown.dedup();
            unknown.truncate(MAX_LOOKUPS - looked_up.len());
            if unknown.is_empty() {
                return true;
            }
            match try_join_all(unknown.iter().map(|login| self.permission(login))).await {
                Ok(levels) => {
                    let known =
                        unknown.iter().zip(levels).filter_map(|(login, level)| Some((login.clone(), level?)));
                    directory.permissions.extend(known);
                }
                Err(failure) => {
                    self.poster.saw(&failure);
                    tracing::warn!("{}", escape::line(&failure.message));
                    return false;
                }
            }
            looked_up.append(&mut unknown);
        }
    }
}
