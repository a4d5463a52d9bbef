//! Seating people in the parts of a requirement, each in one part only.

/// The people of each part, by index, given how many each part needs and the parts that each person fits.
///
/// As many seats are filled as any assignment could fill. No part gets more people than it needs.
pub(super) fn assign(needed: &[usize], fits: &[Vec<usize>]) -> Vec<Vec<usize>> {
    let mut seating = Seating { needed, fits, seated: vec![Vec::new(); needed.len()] };
    // A part that a failed search went through stays full of people who cannot move, so it is not tried again.
    let mut tried = vec![false; needed.len()];
    for person in 0..fits.len() {
        if seating.seat(person, &mut tried) {
            tried.fill(false);
        }
    }
    seating.seated
}

struct Seating<'a> {
    needed: &'a [usize],
    fits: &'a [Vec<usize>],
    seated: Vec<Vec<usize>>,
}

impl Seating<'_> {
    /// Finds a free seat, or one whose holder can move to another part.
    fn seat(&mut self, person: usize, tried: &mut [bool]) -> bool {
        for &part in &self.fits[person] {
            if std::mem::replace(&mut tried[part], true) {
                continue;
            }
            if self.seated[part].len() < self.needed[part] {
                self.seated[part].push(person);
                return true;
            }
            for place in 0..self.seated[part].len() {
                if self.seat(self.seated[part][place], tried) {
                    self.seated[part][place] = person;
                    return true;
                }
            }
        }
        false
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    /// The most seats that can be filled, by trying every assignment.
    fn best(free: &mut [usize], fits: &[Vec<usize>]) -> usize {
        let Some((first, rest)) = fits.split_first() else { return 0 };
        let mut most = best(free, rest);
        for &part in first {
            if free[part] > 0 {
                free[part] -= 1;
                most = most.max(1 + best(free, rest));
                free[part] += 1;
            }
        }
        most
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn as_many_seats_are_filled_as_by_trying_everything(
            needed in prop::collection::vec(1..3usize, 4),
            fits in prop::collection::vec(prop::sample::subsequence(vec![0, 1, 2, 3], 0..=3), 0..7),
        ) {
            let seated = assign(&needed, &fits);
            let mut people = seated.concat();
            people.sort_unstable();
            people.dedup();
            prop_assert_eq!(people.len(), seated.concat().len());
            prop_assert_eq!(people.len(), best(&mut needed.clone(), &fits));
            for (part, people) in seated.iter().enumerate() {
                prop_assert!(people.len() <= needed[part] && people.iter().all(|&one| fits[one].contains(&part)));
            }
        }
    }
}
