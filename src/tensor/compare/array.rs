//! Comparing one array with its counterpart.

use std::ops::Range;

use super::Outcome;
use crate::error::{Error, Result};
use crate::syntax::Slice;
use crate::tensor::args::PrintArgs;
use crate::tensor::diff::{Difference, Mismatch, Tally};
use crate::tensor::dtype::DType;
use crate::tensor::file::TensorFile;
use crate::tensor::header::Header;
use crate::tensor::lockstep;
use crate::tensor::places::{Region, Worst};
use crate::tensor::reader::Extent;
use crate::tensor::scan::{BLOCK_SIZE, Selection};
use crate::tensor::view::View;

/// A slice of one array of a file, of which nothing has been read yet.
pub(super) struct Array<'a> {
    /// What an error calls the file.
    pub name: &'a str,
    pub file: &'a mut TensorFile,
    pub key: &'a str,
    pub slice: &'a Slice,
}

/// What became of an array.
pub(super) enum Pair {
    Added(Header),
    Removed(Header),
    Kept(Box<Kept>),
    /// It cannot be read, but has the same bytes on both sides.
    StoredAlike,
    Unreadable(Error),
}

/// An array that both sides have. Each pair is old, then new.
pub(super) struct Kept {
    pub types: [DType; 2],
    /// Of the slices.
    pub shapes: [Vec<u64>; 2],
    pub is_sliced: bool,
    /// `None` if the shapes differ.
    pub values: Option<Values>,
    /// Whether the files differ after this array, where NumPy may have saved more.
    pub rest_differs: bool,
}

pub(super) struct Values {
    pub difference: Difference,
    pub worst: Vec<Mismatch>,
    pub region: Vec<Range<u64>>,
}

impl Pair {
    pub fn of(old: Option<Array<'_>>, new: Option<Array<'_>>, args: &PrintArgs) -> Result<Self> {
        match (old, new) {
            (Some(old), Some(new)) => Ok(Self::Kept(Box::new(Kept::read(old, new, args)?))),
            (Some(mut old), None) => Ok(Self::Removed(old.select()?.header)),
            (None, Some(mut new)) => Ok(Self::Added(new.select()?.header)),
            (None, None) => Err(Error::new("neither side has the array")),
        }
    }

    pub fn outcome(&self) -> Outcome {
        match self {
            Self::Added(_) | Self::Removed(_) => Outcome::Different,
            Self::Kept(kept) => kept.outcome(),
            Self::StoredAlike => Outcome::Same,
            Self::Unreadable(_) => Outcome::Undecided,
        }
    }
}

impl Kept {
    fn read(mut old: Array<'_>, mut new: Array<'_>, args: &PrintArgs) -> Result<Self> {
        let names = [old.name, new.name];
        let is_sliced = !old.slice.0.is_empty() || !new.slice.0.is_empty();
        let (mut before, mut after) = (old.select()?, new.select()?);
        let types = [before.header.dtype, after.header.dtype];
        let shapes = [before.view.shape(), after.view.shape()];
        let ends = [before.header.end(), after.header.end()];
        let mut values = None;
        if shapes[0] == shapes[1] {
            let mut tally = Tally::new(types, &shapes[0], args.tolerance());
            let (mut worst, mut region) = (Worst::new(args.limit()), Region::new(&shapes[0]));
            lockstep::read([&mut before, &mut after], names, |old, new| {
                tally.add(old, new, |mismatch| {
                    worst.add(mismatch);
                    region.add(mismatch.position);
                });
            })?;
            values =
                Some(Values { difference: tally.finish(), worst: worst.finish(), region: region.finish() });
        }
        let rest_differs = !is_sliced && !old.has_same_bytes(&mut new, ends)?;
        Ok(Self { types, shapes, is_sliced, values, rest_differs })
    }

    /// The byte order is no part of it.
    pub fn type_changed(&self) -> bool {
        let [old, new] = self.types;
        (old.kind, old.size) != (new.kind, new.size)
    }

    fn outcome(&self) -> Outcome {
        let Some(Values { difference, .. }) = &self.values else { return Outcome::Different };
        if difference.changed > 0 || self.type_changed() {
            Outcome::Different
        } else if difference.is_uncertain || self.rest_differs {
            Outcome::Undecided
        } else {
            Outcome::Same
        }
    }
}

impl Array<'_> {
    pub fn exists(&self) -> bool {
        self.file.stored_size(self.key).is_ok()
    }

    fn select(&mut self) -> Result<Selection<'_>> {
        let in_file = |error: Error| error.in_file(self.name);
        let header = self.file.header(self.key).map_err(in_file)?;
        let view = View::whole(&header).slice(self.slice).map_err(in_file)?;
        Ok(Selection { file: self.file, key: self.key, header, view })
    }

    /// Whether the two are stored alike, from these offsets to their ends.
    pub fn has_same_bytes(&mut self, other: &mut Array<'_>, [start, other_start]: [u64; 2]) -> Result<bool> {
        let in_own = |error: Error| error.in_file(self.name);
        let in_other = |error: Error| error.in_file(other.name);
        let length = self.file.stored_size(self.key).map_err(in_own)? - start;
        if length != other.file.stored_size(other.key).map_err(in_other)? - other_start {
            return Ok(false);
        }
        if length == 0 {
            return Ok(true);
        }
        let mut reader = self.file.reader(self.key, Extent::Whole).map_err(in_own)?;
        let mut other_reader = other.file.reader(other.key, Extent::Whole).map_err(in_other)?;
        let (mut block, mut other_block) = (Vec::new(), Vec::new());
        for done in (0..length).step_by(BLOCK_SIZE) {
            block.resize((length - done).min(BLOCK_SIZE as u64) as usize, 0);
            other_block.resize(block.len(), 0);
            reader.read_at(start + done, &mut block).map_err(in_own)?;
            other_reader.read_at(other_start + done, &mut other_block).map_err(in_other)?;
            if block != other_block {
                return Ok(false);
            }
        }
        reader.finish().map_err(in_own)?;
        other_reader.finish().map_err(in_other)?;
        Ok(true)
    }
}
