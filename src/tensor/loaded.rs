//! A whole array in memory, as findings compare it.

use super::diff::{Difference, NonFinite, Tally};
use super::distance::Tolerance;
use super::dtype::Kind;
use super::header::Header;
use super::index_text;
use super::view::View;
use crate::error::{Context, Result};

/// Its elements are in C order.
pub struct Loaded {
    pub header: Header,
    elements: Vec<u8>,
    /// What the file has after them.
    pub rest: Vec<u8>,
}

impl Loaded {
    /// From the bytes of a `.npy` file.
    pub fn new(mut bytes: Vec<u8>) -> Result<Self> {
        let header = Header::read(bytes.as_slice(), bytes.len() as u64)?;
        let rest = bytes.split_off(header.end() as usize);
        bytes.drain(..header.start as usize);
        if !header.fortran_order {
            return Ok(Self { header, elements: bytes, rest });
        }
        let mut elements = Vec::new();
        elements.try_reserve_exact(bytes.len()).context(|| "there is not enough memory to reorder it")?;
        View::whole(&header).copy(&bytes, header.dtype.size, &mut elements);
        Ok(Self { header, elements, rest })
    }

    /// `None` when the shapes differ. The types may.
    pub fn difference(&self, new: &Self) -> Option<Difference> {
        if self.header.shape != new.header.shape {
            return None;
        }
        let types = [self.header.dtype, new.header.dtype];
        let mut tally = Tally::new(types, &self.header.shape, Tolerance::default());
        tally.add(&self.elements, &new.elements, |_| {});
        Some(tally.finish())
    }

    /// For arrays that cannot be compared element by element: how many more this has than `old`.
    pub fn non_finite_beyond(&self, old: Option<&Self>) -> NonFinite {
        let mut found = NonFinite::default();
        if matches!(self.header.dtype.kind, Kind::Float | Kind::Complex) {
            for (at, value) in self.header.dtype.values(&self.elements).enumerate() {
                found.note(value, || index_text(at as u64, &self.header.shape));
            }
        }
        match old.filter(|_| found.first.is_some()).map(|old| old.non_finite_beyond(None)) {
            Some(NonFinite { nans, infinities, first: Some(_) }) => NonFinite {
                nans: found.nans.saturating_sub(nans),
                infinities: found.infinities.saturating_sub(infinities),
                first: None,
            },
            _ => found,
        }
    }
}
