//! Reading two slices of one shape side by side, in C order and in bounded memory.

use super::reader::Reader;
use super::scan::{BLOCK_SIZE, Selection};
use super::view::View;
use crate::error::{Error, Result};

/// The most bytes held of a slice that its file has in another order, as with Fortran order or `[::-1]`.
/// Each part of such a slice takes a pass of its own over the file, so the parts are large.
const REORDERED_SIZE: usize = 32 << 20;

/// Hands `take` the same elements of both slices, part after part. An error has the name of its side.
pub(super) fn read(
    [old, new]: [&mut Selection<'_>; 2],
    [old_name, new_name]: [&str; 2],
    mut take: impl FnMut(&[u8], &[u8]),
) -> Result<()> {
    let (in_old, in_new) = (|error: Error| error.in_file(old_name), |error: Error| error.in_file(new_name));
    let bytes = if old.view.is_ascending() && new.view.is_ascending() { BLOCK_SIZE } else { REORDERED_SIZE };
    let most = (bytes / old.header.dtype.size.max(new.header.dtype.size)) as u64;
    let (old_view, new_view) = (old.view.clone(), new.view.clone());
    let mut old = Parts::new(old, most).map_err(in_old)?;
    let mut new = Parts::new(new, most).map_err(in_new)?;
    let (mut old_bytes, mut new_bytes) = (Vec::new(), Vec::new());
    for (old_part, new_part) in old_view.parts(most).zip(new_view.parts(most)) {
        old.read(old_part, &mut old_bytes).map_err(in_old)?;
        new.read(new_part, &mut new_bytes).map_err(in_new)?;
        take(&old_bytes, &new_bytes);
    }
    old.finish().map_err(in_old)?;
    new.finish().map_err(in_new)
}

/// How the parts of one slice are read.
enum Parts<'s, 'f> {
    /// They follow each other in the file, so one reader serves for all.
    InOrder {
        reader: Reader<'s>,
        start: u64,
        element_size: usize,
    },
    Reordered(&'s mut Selection<'f>),
}

impl<'s, 'f> Parts<'s, 'f> {
    fn new(selection: &'s mut Selection<'f>, most: u64) -> Result<Self> {
        if selection.view.is_ascending() {
            let (start, element_size) = (selection.header.start, selection.header.dtype.size);
            return Ok(Self::InOrder { reader: selection.reader()?, start, element_size });
        }
        // No part is the whole array, so reading them would not test the archive's checksum.
        if selection.view.count() > most && selection.is_whole() && selection.file.is_archive() {
            selection.reader()?.finish()?;
        }
        Ok(Self::Reordered(selection))
    }

    /// Replaces `bytes` with the part's elements.
    fn read(&mut self, part: View, bytes: &mut Vec<u8>) -> Result<()> {
        match self {
            Self::InOrder { reader, start, element_size } => {
                bytes.resize(part.count() as usize * *element_size, 0);
                let mut filled = 0;
                part.for_each_run(|offset, length| {
                    let run = &mut bytes[filled..][..length as usize * *element_size];
                    filled += run.len();
                    reader.read_at(*start + offset * *element_size as u64, run)
                })
            }
            Self::Reordered(Selection { file, key, header, .. }) => {
                bytes.clear();
                Selection { file, key, header: header.clone(), view: part }.gather(bytes)
            }
        }
    }

    fn finish(self) -> Result<()> {
        match self {
            Self::InOrder { reader, .. } => reader.finish(),
            Self::Reordered(_) => Ok(()),
        }
    }
}
