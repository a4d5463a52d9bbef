//! The smallest set of candidates that fills the open seats of every rule.
//!
//! This is a set cover, so the search is bounded. Its first answer is the greedy one, and the rest of its steps go to
//! finding a smaller or a more welcome set.

use super::super::assignment::assign;

const MAX_STEPS: usize = 20_000;

/// One rule's parts, and who fits which.
pub(super) struct Seats {
    pub needed: Vec<usize>,
    /// The parts that each person fits whose approval counts already.
    pub approvers: Vec<Vec<usize>>,
    /// Each candidate that fits any part, with those parts.
    pub candidates: Vec<(usize, Vec<usize>)>,
}

impl Seats {
    /// How many seats the approvers and the chosen fill, and which of the chosen that takes.
    pub fn fill(&self, is_chosen: impl Fn(usize) -> bool) -> (usize, Vec<usize>) {
        let chosen: Vec<_> = self.candidates.iter().filter(|(candidate, _)| is_chosen(*candidate)).collect();
        // Whoever is seated stays seated, so with the approvers first nobody is taken in their place.
        let fits: Vec<_> =
            self.approvers.iter().chain(chosen.iter().map(|(_, parts)| parts)).cloned().collect();
        let seated = assign(&self.needed, &fits).concat();
        let taken =
            seated.iter().filter_map(|person| Some(chosen[person.checked_sub(self.approvers.len())?].0));
        (seated.len(), taken.collect())
    }
}

/// Tells for each candidate whether it is chosen. Those in `fixed` are. Among sets of one size, the least cost wins.
pub(super) fn fewest(rules: &[Seats], costs: &[usize], fixed: Vec<bool>) -> Vec<bool> {
    let mut reach = vec![0_usize; costs.len()];
    for (candidate, _) in rules.iter().flat_map(|rule| &rule.candidates) {
        reach[*candidate] += 1;
    }
    let mut goals = Vec::new();
    for rule in rules {
        let mut order: Vec<_> = rule.candidates.iter().map(|(candidate, _)| *candidate).collect();
        order.sort_by_key(|&candidate| (std::cmp::Reverse(reach[candidate]), costs[candidate]));
        goals.push(Goal { rule, most: rule.fill(|_| true).0, order });
    }
    // A rule with few candidates decides much, and branches little.
    goals.sort_by_key(|goal| goal.order.len());
    let mut search =
        Search { goals: &goals, costs, chosen: fixed, tried: vec![false; costs.len()], best: None, steps: 0 };
    search.extend(Price::default());
    search.best.map_or(search.chosen, |(_, best)| best)
}

struct Goal<'a> {
    rule: &'a Seats,
    /// How many seats can be filled at all.
    most: usize,
    /// Its candidates, the most promising first.
    order: Vec<usize>,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
struct Price {
    people: usize,
    cost: usize,
}

struct Search<'a> {
    goals: &'a [Goal<'a>],
    costs: &'a [usize],
    chosen: Vec<bool>,
    /// Those whose every completion of the present set has been seen.
    tried: Vec<bool>,
    best: Option<(Price, Vec<bool>)>,
    steps: usize,
}

impl Search<'_> {
    fn filled(&mut self, goal: &Goal<'_>) -> usize {
        self.steps += 1;
        goal.rule.fill(|candidate| self.chosen[candidate]).0
    }

    fn extend(&mut self, price: Price) {
        let goals = self.goals;
        let open: Vec<_> = goals.iter().map(|goal| goal.most - self.filled(goal)).collect();
        let at_least = Price { people: price.people + open.iter().max().unwrap_or(&0), ..price };
        if self.best.as_ref().is_some_and(|(best, _)| *best <= at_least) {
            return;
        }
        let Some((goal, open)) = goals.iter().zip(open).find(|(_, open)| *open > 0) else {
            self.best = Some((price, self.chosen.clone()));
            return;
        };
        // Any answer has someone who fills one more seat of this rule.
        let mut tried_here = Vec::new();
        for &candidate in &goal.order {
            if self.steps > MAX_STEPS && self.best.is_some() {
                break;
            }
            if self.chosen[candidate] || self.tried[candidate] {
                continue;
            }
            self.chosen[candidate] = true;
            if goal.most - self.filled(goal) < open {
                self.extend(Price { people: price.people + 1, cost: price.cost + self.costs[candidate] });
                self.tried[candidate] = true;
                tried_here.push(candidate);
            }
            self.chosen[candidate] = false;
        }
        for candidate in tried_here {
            self.tried[candidate] = false;
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::sample::subsequence;
    use proptest::test_runner::RngSeed;

    use super::*;

    const PEOPLE: usize = 6;

    fn rule() -> impl Strategy<Value = (Vec<usize>, Vec<Vec<usize>>, Vec<Vec<usize>>)> {
        let parts = || subsequence(vec![0, 1], 0..=2);
        (
            prop::collection::vec(1..3usize, 2),
            prop::collection::vec(parts(), 0..2),
            prop::collection::vec(parts(), PEOPLE),
        )
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn the_set_is_as_small_and_as_cheap_as_by_trying_every_set(
            rules in prop::collection::vec(rule(), 1..5),
            costs in prop::collection::vec(0..5usize, PEOPLE),
        ) {
            let seats = |(needed, approvers, fits): (_, _, Vec<Vec<usize>>)| {
                let candidates = fits.into_iter().enumerate().filter(|(_, parts)| !parts.is_empty()).collect();
                Seats { needed, approvers, candidates }
            };
            let rules: Vec<_> = rules.into_iter().map(seats).collect();
            let price = |set: &[bool]| {
                let finishes = rules.iter().all(|rule| rule.fill(|one| set[one]).0 == rule.fill(|_| true).0);
                let chosen = (0..PEOPLE).filter(|&one| set[one]);
                finishes.then(|| (chosen.clone().count(), chosen.map(|one| costs[one]).sum::<usize>()))
            };
            let sets = (0..1 << PEOPLE).map(|bits| Vec::from_iter((0..PEOPLE).map(|one| bits >> one & 1 == 1)));
            let best = sets.filter_map(|set| price(&set)).min();
            prop_assert_eq!(price(&fewest(&rules, &costs, vec![false; PEOPLE])), best);
        }
    }
}
