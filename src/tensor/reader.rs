//! Reading forwards through one array of a file, so that a compressed one need never be held whole.

use std::io::{self, BufReader, Read, Seek, SeekFrom};

use crate::error::{Context, Result};

pub(super) trait Source: Read + Seek {}
impl<T: Read + Seek> Source for T {}

/// How much of an array will be read. Only the whole can be held against an archive's checksum.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Extent {
    Part,
    Whole,
}

pub(super) struct Reader<'a> {
    inner: BufReader<Box<dyn Source + 'a>>,
    position: u64,
    /// The stream's size, if it is to be read to its end.
    end: Option<u64>,
}

impl<'a> Reader<'a> {
    pub fn new(source: Box<dyn Source + 'a>, end: Option<u64>) -> Self {
        Self { inner: BufReader::new(source), position: 0, end }
    }

    pub fn into_stream(self) -> impl Read {
        self.inner
    }

    /// The offsets must ascend.
    pub fn read_at(&mut self, offset: u64, buffer: &mut [u8]) -> Result<()> {
        let gap = offset as i64 - self.position as i64;
        self.position = offset + buffer.len() as u64;
        self.inner.seek_relative(gap).and_then(|()| self.inner.read_exact(buffer)).context(cannot_read)
    }

    /// The checksum is tested on reading past the end.
    pub fn finish(mut self) -> Result<()> {
        let Some(end) = self.end else { return Ok(()) };
        self.read_at(end, &mut [])?;
        self.inner.read(&mut [0]).map(drop).context(cannot_read)
    }
}

pub(super) fn cannot_read() -> &'static str {
    "cannot read the array"
}

/// A stream that moves forwards by reading, and does not know its position.
pub(super) struct Forwards<R>(pub R);

impl<R: Read> Read for Forwards<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.0.read(buffer)
    }
}

impl<R: Read> Seek for Forwards<R> {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        let SeekFrom::Current(gap @ 0..) = to else { return Err(io::ErrorKind::Unsupported.into()) };
        io::copy(&mut self.0.by_ref().take(gap as u64), &mut io::sink())
    }
}
