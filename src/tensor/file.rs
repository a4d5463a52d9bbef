//! A `.npy` file or `.npz` archive, on disk or in memory, and the arrays that it holds.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{self, BufReader, Cursor, Read, Seek, SeekFrom};
use std::path::Path;

use zip::{CompressionMethod, ZipArchive};

use super::header::Header;
use super::reader::{Extent, Forwards, Reader, Source, cannot_read};
use crate::error::{Context, Error, Result};

/// Deflate cannot shrink data further than this.
const MAX_INFLATION: u64 = 1032;
/// In an archive from git.
const MAX_ARRAYS: usize = 100_000;
/// What each entry of an archive's directory starts with.
const ENTRY_MARK: &[u8] = b"PK\x01\x02";

/// Errors do not name the file: the caller knows what to call it.
pub struct TensorFile {
    content: Content,
    /// By key. A `.npy` file has one array, whose key is empty.
    members: BTreeMap<String, Member>,
}

enum Content {
    Plain(Box<dyn Source>),
    Archive(ZipArchive<Box<dyn Source>>),
}

#[derive(Clone, Copy)]
struct Member {
    index: usize,
    size: u64,
    is_compressed: bool,
}

impl TensorFile {
    pub fn open(path: &Path) -> Result<Self> {
        // Opening a named pipe would wait for a writer.
        if !path.metadata().context(|| "cannot read the file")?.is_file() {
            return Err(Error::new("not a regular file").help("name a .npy or .npz file"));
        }
        Self::new(Box::new(BufReader::new(File::open(path).context(|| "cannot read the file")?)))
    }

    /// For a file from git. Its arrays may inflate to [`super::MAX_BLOB_SIZE`] at most.
    pub fn from_bytes(bytes: Vec<u8>) -> Result<Self> {
        // Opening an archive takes memory for every entry, so they are counted first.
        if bytes.starts_with(b"PK") && memchr::memmem::find_iter(&bytes, ENTRY_MARK).nth(MAX_ARRAYS).is_some()
        {
            return Err(Error::new(format!("the archive has more than {MAX_ARRAYS} arrays")).help("split it"));
        }
        let file = Self::new(Box::new(Cursor::new(bytes)))?;
        Self::check_size(file.size())?;
        Ok(file)
    }

    /// Refuses what is too large to read from git.
    pub fn check_size(size: u64) -> Result<()> {
        if size <= super::MAX_BLOB_SIZE {
            return Ok(());
        }
        let limit = super::MAX_BLOB_SIZE >> 20;
        Err(Error::new(format!(
            "it holds {size} bytes, over the limit of {limit} MiB for a tensor file in git"
        ))
        .help("check the file out, and run `opgate tensor` on it without -n, --diff or --base"))
    }

    fn new(mut source: Box<dyn Source>) -> Result<Self> {
        let mut start = Vec::new();
        let size =
            source.by_ref().take(32).read_to_end(&mut start).and_then(|_| source.seek(SeekFrom::End(0)));
        let size = size.context(|| "cannot read the file")?;
        if start.starts_with(b"version https://git-lfs") {
            return Err(Error::new("this is a Git LFS pointer, and the data is not in git")
                .help("run `git lfs pull`, then `opgate tensor` on the file"));
        }
        if !start.starts_with(b"PK") {
            let member = Member { index: 0, size, is_compressed: false };
            return Ok(Self { content: Content::Plain(source), members: [(String::new(), member)].into() });
        }
        let damaged = || "the archive is cut short or damaged";
        let archive = ZipArchive::new(source).context(damaged)?;
        let mut members = BTreeMap::new();
        for index in 0..archive.len() {
            let entry = archive.by_index_data(index).context(damaged)?;
            let name = entry.name().context(damaged)?;
            if name.ends_with('/') && entry.size() == 0 {
                continue;
            }
            let is_compressed = entry.compression() != CompressionMethod::Stored;
            let most = entry.compressed_size().min(size) * if is_compressed { MAX_INFLATION } else { 1 };
            if entry.size() > most {
                return Err(Error::new(format!("`{name}` claims more bytes than the archive holds")));
            }
            let key = name.strip_suffix(".npy").unwrap_or(&name).to_owned();
            let member = Member { index, size: entry.size(), is_compressed };
            // Readers disagree on which of two such arrays counts.
            if members.insert(key, member).is_some() || archive.has_duplicate_names() {
                return Err(Error::new("the archive has two arrays of one name"));
            }
        }
        Ok(Self { content: Content::Archive(archive), members })
    }

    /// Sorted. A `.npy` file's one array has the empty key.
    pub fn keys(&self) -> Vec<String> {
        self.members.keys().cloned().collect()
    }

    /// Of all its arrays once inflated, in bytes.
    pub fn size(&self) -> u64 {
        self.members.values().fold(0, |sum, member| member.size.saturating_add(sum))
    }

    pub fn has(&self, key: &str) -> bool {
        self.members.contains_key(key)
    }

    pub(super) fn is_archive(&self) -> bool {
        matches!(self.content, Content::Archive(_))
    }

    /// Of one array with its header, once inflated, in bytes.
    pub(super) fn stored_size(&self, key: &str) -> Result<u64> {
        Ok(self.member(key)?.size)
    }

    fn member(&self, key: &str) -> Result<Member> {
        // As in NumPy, an array may be asked for by its name in the archive.
        let found = self.members.get(key).or_else(|| self.members.get(key.strip_suffix(".npy")?));
        found.copied().ok_or_else(|| {
            let some: Vec<String> = self.members.keys().take(20).map(|key| format!("`{key:.80}`")).collect();
            let more = if self.members.len() > some.len() { " and more" } else { "" };
            let help = match (self.is_archive(), some.is_empty()) {
                (false, _) => "this is a .npy file, so leave the key out".to_owned(),
                (true, true) => "the archive is empty".to_owned(),
                (true, false) => format!("write FILE.npz:KEY, with one of {}{more}", some.join(", ")),
            };
            let message =
                if key.is_empty() { "no array is named" } else { &format!("there is no array `{key}`") };
            Error::new(message).help(help)
        })
    }

    pub fn header(&mut self, key: &str) -> Result<Header> {
        let size = self.member(key)?.size;
        Header::read(self.reader(key, Extent::Part)?.into_stream(), size)
    }

    /// How many bytes follow the array that has this header.
    pub(super) fn rest(&self, key: &str, header: &Header) -> Result<u64> {
        Ok(self.member(key)?.size - header.end())
    }

    /// An array's header and elements as they are stored, checked against an archive's checksum.
    /// A `.npy` file lets go of its own copy, so this works only once for it.
    pub fn take(&mut self, key: &str) -> Result<Vec<u8>> {
        let member = self.member(key)?;
        let mut bytes = Vec::with_capacity(member.size as usize);
        let stream: Box<dyn Read> = match &mut self.content {
            Content::Archive(archive) => Box::new(archive.by_index(member.index).context(cannot_read)?),
            Content::Plain(source) => {
                source.rewind().context(cannot_read)?;
                std::mem::replace::<Box<dyn Source>>(source, Box::new(io::empty()))
            }
        };
        // The checksum is tested on reading past the end.
        stream.take(member.size + 1).read_to_end(&mut bytes).context(cannot_read)?;
        Ok(bytes)
    }

    pub(super) fn reader(&mut self, key: &str, extent: Extent) -> Result<Reader<'_>> {
        let member = self.member(key)?;
        let source: Box<dyn Source> = match &mut self.content {
            Content::Plain(source) => {
                source.rewind().context(cannot_read)?;
                Box::new(source)
            }
            Content::Archive(archive) => match member.is_compressed || extent == Extent::Whole {
                true => Box::new(Forwards(archive.by_index(member.index).context(cannot_read)?)),
                false => Box::new(archive.by_index_seek(member.index).context(cannot_read)?),
            },
        };
        Ok(Reader::new(source, (extent == Extent::Whole).then_some(member.size)))
    }
}
