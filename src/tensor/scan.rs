//! Reading the elements of a view, and no others.

use super::dtype::Value;
use super::file::TensorFile;
use super::header::Header;
use super::reader::{Extent, Reader};
use super::view::View;
use crate::error::{Error, Result};
use crate::syntax::Size;

/// A multiple of every element's size, and small enough to stay in the processor's cache.
pub(super) const BLOCK_SIZE: usize = 128 << 10;

/// A slice of one array of a file.
pub(super) struct Selection<'a> {
    pub file: &'a mut TensorFile,
    pub key: &'a str,
    pub header: Header,
    pub view: View,
}

impl Selection<'_> {
    /// Hands the elements to `take` in blocks, in the order in which the file has them.
    pub fn scan(&mut self, mut take: impl FnMut(&[u8])) -> Result<()> {
        let (size, start) = (self.header.dtype.size as u64, self.header.start);
        let ascending = self.view.in_file_order().0;
        let mut reader = self.reader()?;
        let (mut block, mut filled) = (vec![0; BLOCK_SIZE], 0);
        ascending.for_each_run(|offset, length| -> Result<()> {
            let (mut at, end) = (start + offset * size, start + (offset + length) * size);
            while at < end {
                let wanted = (end - at).min((BLOCK_SIZE - filled) as u64) as usize;
                reader.read_at(at, &mut block[filled..filled + wanted])?;
                (at, filled) = (at + wanted as u64, (filled + wanted) % BLOCK_SIZE);
                if filled == 0 {
                    take(&block);
                }
            }
            Ok(())
        })?;
        take(&block[..filled]);
        reader.finish()
    }

    /// For all the elements of the slice.
    pub fn reader(&mut self) -> Result<Reader<'_>> {
        let extent = if self.is_whole() { Extent::Whole } else { Extent::Part };
        self.file.reader(self.key, extent)
    }

    /// Whether the slice takes every element of the array.
    pub fn is_whole(&self) -> bool {
        self.size() == self.header.data_size()
    }

    /// In bytes.
    fn size(&self) -> u64 {
        self.view.count() * self.header.dtype.size as u64
    }

    fn make_room(&self, buffer: &mut Vec<u8>) -> Result<()> {
        buffer.try_reserve_exact(self.size() as usize).map_err(|_| {
            let message = format!("there is not enough memory to hold {}", Size::display(self.size()));
            Error::new(message).help("take a smaller slice")
        })
    }

    /// Appends all the elements, in C order.
    pub fn gather(&mut self, to: &mut Vec<u8>) -> Result<()> {
        let (size, order) = (self.header.dtype.size, self.view.in_file_order().1);
        self.make_room(to)?;
        if order.is_contiguous() {
            return self.scan(|block| to.extend_from_slice(block));
        }
        let mut packed = Vec::new();
        self.make_room(&mut packed)?;
        self.scan(|block| packed.extend_from_slice(block))?;
        order.copy(&packed, size, to);
        Ok(())
    }

    /// The elements at every combination of the positions picked on each axis, in C order.
    pub fn pick(&mut self, picks: &[Vec<u64>]) -> Result<Vec<u8>> {
        let size = self.header.dtype.size;
        let mut elements = vec![0; picks.iter().map(Vec::len).product::<usize>() * size];
        let mut slots: Vec<_> = self.view.offsets(picks).into_iter().zip(elements.chunks_mut(size)).collect();
        slots.sort_unstable_by_key(|(offset, _)| *offset);
        let mut reader = self.file.reader(self.key, Extent::Part)?;
        for (offset, slot) in slots {
            reader.read_at(self.header.start + offset * size as u64, slot)?;
        }
        Ok(elements)
    }

    pub fn value_at(&mut self, position: &[u64]) -> Result<Value> {
        let element = self.pick(&position.iter().map(|&index| vec![index]).collect::<Vec<_>>())?;
        Ok(self.header.dtype.value(&element))
    }
}
