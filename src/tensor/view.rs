//! Which of a file's elements a slice takes, and in what order: an offset and strides, as in NumPy.

use super::header::{Header, MAX_AXES, tuple};
use crate::error::{Error, Result};
use crate::syntax::{Indices, Slice, Subscript};

/// Offsets and strides count elements.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(super) struct View {
    offset: i64,
    axes: Vec<Axis>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
struct Axis {
    length: u64,
    stride: i64,
}

impl View {
    pub fn whole(header: &Header) -> Self {
        let mut axes: Vec<Axis> = header.shape.iter().map(|&length| Axis { length, stride: 0 }).collect();
        let mut stride = 1;
        let mut assign = |axis: &mut Axis| {
            axis.stride = stride;
            stride *= axis.length.max(1) as i64;
        };
        if header.fortran_order {
            axes.iter_mut().for_each(&mut assign);
        } else {
            axes.iter_mut().rev().for_each(&mut assign);
        }
        Self { offset: 0, axes }
    }

    pub fn shape(&self) -> Vec<u64> {
        self.axes.iter().map(|axis| axis.length).collect()
    }

    pub fn count(&self) -> u64 {
        self.axes.iter().map(|axis| axis.length).product()
    }

    pub fn slice(&self, Slice(subscripts): &Slice) -> Result<Self> {
        let given = subscripts.iter().filter(|one| !matches!(one, Subscript::Ellipsis | Subscript::NewAxis));
        let spare =
            self.axes.len().checked_sub(given.count()).ok_or_else(|| self.wrong_count("too many indices"))?;
        let (mut view, mut next) = (Self { offset: self.offset, axes: Vec::new() }, 0);
        for subscript in subscripts {
            match *subscript {
                Subscript::NewAxis => view.axes.push(Axis { length: 1, stride: 0 }),
                Subscript::Ellipsis => {
                    view.axes.extend(&self.axes[next..next + spare]);
                    next += spare;
                }
                Subscript::Index(index) => {
                    view.offset += self.position(next, index)? as i64 * self.axes[next].stride;
                    next += 1;
                }
                Subscript::Range { start, stop, step } => {
                    let (skipped, axis) = self.axes[next].range(start, stop, step);
                    view.offset += skipped;
                    view.axes.push(axis);
                    next += 1;
                }
            }
        }
        view.axes.extend(&self.axes[next..]);
        if view.axes.len() > MAX_AXES {
            return Err(Error::new(format!("the slice has more than {MAX_AXES} axes")));
        }
        Ok(view)
    }

    /// The same position with no negative index.
    pub fn locate(&self, Indices(indices): &Indices) -> Result<Vec<u64>> {
        if indices.len() != self.axes.len() {
            return Err(self.wrong_count("--at needs one index for each axis"));
        }
        indices.iter().enumerate().map(|(axis, &index)| self.position(axis, index)).collect()
    }

    fn position(&self, axis: usize, index: i128) -> Result<u64> {
        let length = self.axes[axis].length;
        let found = u64::try_from(if index < 0 { index + i128::from(length) } else { index }).ok();
        found.filter(|&found| found < length).ok_or_else(|| {
            Error::new(format!("index {index} is out of bounds for axis {axis} with size {length}"))
        })
    }

    fn wrong_count(&self, message: &str) -> Error {
        Error::new(format!("{message}: the shape is {}", tuple(&self.shape())))
    }

    /// The offsets of every combination of the positions picked on each axis, in C order.
    pub fn offsets(&self, picks: &[Vec<u64>]) -> Vec<u64> {
        self.axes.iter().zip(picks).fold(vec![self.offset as u64], |offsets, (axis, picks)| {
            let along = |offset: u64| {
                picks.iter().map(move |&pick| (offset as i64 + pick as i64 * axis.stride) as u64)
            };
            offsets.into_iter().flat_map(along).collect()
        })
    }

    /// The same elements in ascending order, and the view that puts them back once they are packed so.
    pub fn in_file_order(&self) -> (Self, Self) {
        let mut order: Vec<usize> =
            (0..self.axes.len()).filter(|&axis| self.axes[axis].length != 1).collect();
        order.sort_by_key(|&axis| self.axes[axis].stride.abs());
        let mut ascending = Self { offset: self.offset, axes: Vec::new() };
        let mut packed = Self { offset: 0, axes: self.axes.clone() };
        let mut packed_stride = 1;
        for axis in order {
            let Axis { length, stride } = self.axes[axis];
            if stride < 0 {
                ascending.offset += (length as i64 - 1) * stride;
                packed.offset += (length as i64 - 1) * packed_stride;
            }
            ascending.axes.insert(0, Axis { length, stride: stride.abs() });
            packed.axes[axis].stride = packed_stride * stride.signum();
            packed_stride *= length as i64;
        }
        (ascending, packed)
    }

    /// Calls `visit` with the offset and length of each run of adjacent elements, in C order.
    pub fn for_each_run<E>(&self, mut visit: impl FnMut(u64, u64) -> Result<(), E>) -> Result<(), E> {
        if self.count() == 0 {
            return Ok(());
        }
        let (mut outer, mut run) = (self.axes.clone(), 1);
        outer.retain(|axis| axis.length > 1);
        while let Some(axis) = outer.pop_if(|axis| axis.stride == run as i64) {
            run *= axis.length;
        }
        walk(&outer, self.offset, &mut |offset| visit(offset as u64, run))
    }

    /// Whether the elements lie one after the other, in C order.
    pub fn is_contiguous(&self) -> bool {
        self.for_each_run(|_, length| if length == self.count() { Ok(()) } else { Err(()) }).is_ok()
    }

    /// Whether going through the elements in C order never goes back in the file.
    pub fn is_ascending(&self) -> bool {
        let strides = || self.axes.iter().filter(|axis| axis.length > 1).map(|axis| axis.stride);
        strides().all(|stride| stride > 0) && strides().rev().is_sorted()
    }

    /// Views of at most `most` elements that, one after the other, give this one's in C order.
    /// Where they end depends only on the shape, so two views of one shape are cut alike.
    pub fn parts(&self, most: u64) -> impl Iterator<Item = Self> {
        let (mut done, count) = (0, self.count());
        std::iter::from_fn(move || {
            if done == count {
                return None;
            }
            let part = self.part_from(done, most);
            done += part.count();
            Some(part)
        })
    }

    /// Inner axes are taken whole while they fit, then as much of the next as fits, then one index of each other.
    fn part_from(&self, mut position: u64, mut room: u64) -> Self {
        let mut part = self.clone();
        for axis in part.axes.iter_mut().rev() {
            let index = position % axis.length;
            position /= axis.length;
            let taken = room.min(axis.length - index);
            room = if taken == axis.length { room / taken } else { 1 };
            part.offset += index as i64 * axis.stride;
            axis.length = taken;
        }
        part
    }

    /// Appends the view's elements of `size` bytes, which `data` holds, in C order.
    pub fn copy(&self, data: &[u8], size: usize, to: &mut Vec<u8>) {
        to.reserve_exact(self.count() as usize * size);
        let Ok(()) = self.for_each_run(|offset, length| {
            to.extend_from_slice(&data[offset as usize * size..][..length as usize * size]);
            Ok::<_, std::convert::Infallible>(())
        });
    }
}

fn walk<E>(axes: &[Axis], offset: i64, visit: &mut impl FnMut(i64) -> Result<(), E>) -> Result<(), E> {
    let Some((axis, inner)) = axes.split_first() else { return visit(offset) };
    let mut offsets = (0..axis.length as i64).map(|at| offset + at * axis.stride);
    if inner.is_empty() {
        offsets.try_for_each(visit)
    } else {
        offsets.try_for_each(|at| walk(inner, at, visit))
    }
}

impl Axis {
    /// Python's `slice.indices`: the offset of the first element taken, and the axis that results.
    fn range(self, start: Option<i128>, stop: Option<i128>, step: i128) -> (i64, Self) {
        let length = i128::from(self.length);
        let (first, end) = if step > 0 { (0, length) } else { (length - 1, -1) };
        let clamp = |at: i128| (if at < 0 { at + length } else { at }).clamp(first.min(end), first.max(end));
        let (start, stop) = (start.map_or(first, clamp), stop.map_or(end, clamp));
        let distance = (stop - start) * step.signum();
        if distance <= 0 {
            return (0, Self { length: 0, ..self });
        }
        let length = ((distance - 1) / step.abs() + 1) as u64;
        let stride = if length == 1 { self.stride } else { self.stride * step as i64 };
        (start as i64 * self.stride, Self { length, stride })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::tensor::dtype::DType;

    fn offsets(view: &View) -> Vec<u64> {
        view.offsets(&view.shape().into_iter().map(|length| (0..length).collect()).collect::<Vec<_>>())
    }

    #[test]
    fn parts_of_any_size_give_every_element_once_and_in_order() {
        let dtype = DType::parse("<f4").unwrap();
        for fortran_order in [false, true] {
            let whole = View::whole(&Header { dtype, shape: vec![3, 4, 5], fortran_order, start: 0 });
            for slice in ["[:]", "[::-1, None, 1:, ::2]", "[1]", "[:, 2, 3]", "[1, 2, 3]", "[:, :0]"] {
                let view = whole.slice(&slice.parse().unwrap()).unwrap();
                for most in 1..=61 {
                    assert!(view.parts(most).all(|part| part.count() <= most));
                    let found: Vec<u64> = view.parts(most).flat_map(|part| offsets(&part)).collect();
                    assert_eq!(found, offsets(&view), "{slice} in parts of {most}");
                }
                assert!(view.count() == 0 || view.is_ascending() == offsets(&view).is_sorted(), "{slice}");
            }
        }
    }
}
