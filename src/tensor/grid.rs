//! Laying elements out in nested brackets, as NumPy prints them, and choosing which a shortened view shows.

use std::ops::Range;

use super::dtype::DType;
use super::highlight::Highlight;
use crate::error::Result;

/// Above this many elements a view is shortened, and a shortened one has no more.
pub(super) const MAX_SHOWN: u64 = 2000;
/// Shown at each end of an axis, or on each side of `--at`.
const EDGE: u64 = 3;
const LINE_WIDTH: usize = 100;

/// The positions shown on one axis: two stretches, the second of which may be empty.
#[derive(Debug, Clone)]
pub(super) struct Shown {
    length: u64,
    stretches: [Range<u64>; 2],
}

impl Shown {
    pub fn all(length: u64) -> Self {
        Self { length, stretches: [0..length, length..length] }
    }

    /// At most `most` positions: around the centre, or else at both ends.
    fn some(length: u64, most: u64, centre: Option<u64>) -> Self {
        let stretches = match centre {
            _ if length <= most => return Self::all(length),
            Some(centre) => {
                let start = centre.saturating_sub(most / 2).min(length - most);
                [start..start + most, length..length]
            }
            None => [0..most.div_ceil(2), length - most / 2..length],
        };
        Self { length, stretches }
    }

    /// With many axes even a few positions on each are too many, so the outer axes give way further.
    pub fn shortened(shape: &[u64], centre: Option<&[u64]>, budget: u64) -> Vec<Self> {
        let mut room = budget.max(1);
        let shorten = |(axis, &length): (usize, &u64)| {
            let most = (2 * EDGE + u64::from(centre.is_some())).min(room);
            room /= length.clamp(1, most);
            Self::some(length, most, centre.map(|centre| centre[axis]))
        };
        let mut shown: Vec<Self> = shape.iter().enumerate().rev().map(shorten).collect();
        shown.reverse();
        shown
    }

    pub fn positions(&self) -> Vec<u64> {
        self.stretches.iter().cloned().flatten().collect()
    }

    /// The first stretch, as a slice.
    pub fn window(&self) -> String {
        format!("{}:{}", self.stretches[0].start, self.stretches[0].end)
    }

    /// For each thing to print, whether it is an element rather than an ellipsis.
    fn items(&self) -> impl Iterator<Item = bool> {
        let [first, second] = self.stretches.clone();
        let gap = |is_there: bool| is_there.then_some(false);
        let (before, between) = (gap(first.start > 0), gap(first.end < self.length));
        before.into_iter().chain(first.map(|_| true)).chain(between).chain(second.map(|_| true))
    }
}

pub(super) struct Grid<'a> {
    pub dtype: DType,
    pub highlight: Option<&'a Highlight>,
    pub colour: bool,
}

impl Grid<'_> {
    /// Writes `elements`, which are those that `shown` picks, in C order.
    pub fn write(
        &self,
        shown: &[Shown],
        elements: &[u8],
        out: &mut dyn FnMut(&str) -> Result<()>,
    ) -> Result<()> {
        let width = self.dtype.values(elements).map(|value| self.dtype.text(value).len()).max();
        let Some(width) = width else { return out("[]\n") };
        let mut cells = self.dtype.values(elements).map(|value| {
            let text = format!("{:>width$}", self.dtype.text(value));
            let bold = anstyle::Style::new().bold();
            match self.highlight.map(|highlight| highlight.contains(value)) {
                None => text,
                Some(true) if self.colour => format!("{bold}{text}*{bold:#}"),
                Some(true) => text + "*",
                Some(false) => text + " ",
            }
        });
        let cell_width = width + usize::from(self.highlight.is_some()) + ", ".len();
        let per_line = (LINE_WIDTH.saturating_sub(shown.len()) / cell_width).max(1);
        let mut writer = Writer { cells: &mut cells, per_line, text: String::new(), out };
        writer.nest(shown, 1)?;
        (writer.out)(&(writer.text + "\n"))
    }
}

struct Writer<'a> {
    cells: &'a mut dyn Iterator<Item = String>,
    per_line: usize,
    /// Not yet handed to `out`.
    text: String,
    out: &'a mut dyn FnMut(&str) -> Result<()>,
}

impl Writer<'_> {
    fn nest(&mut self, axes: &[Shown], depth: usize) -> Result<()> {
        let Some((axis, inner)) = axes.split_first() else {
            self.text.extend(self.cells.next());
            return Ok(());
        };
        self.text.push('[');
        for (number, is_element) in axis.items().enumerate() {
            if number > 0 && inner.is_empty() && number % self.per_line != 0 {
                self.text.push_str(", ");
            } else if number > 0 {
                self.text.push_str(if inner.len() > 1 { ",\n\n" } else { ",\n" });
                if self.text.len() > 64 << 10 {
                    (self.out)(&std::mem::take(&mut self.text))?;
                }
                self.text.extend(std::iter::repeat_n(' ', depth));
            }
            if is_element {
                self.nest(inner, depth + 1)?;
            } else {
                self.text.push_str("...");
            }
        }
        self.text.push(']');
        Ok(())
    }
}
