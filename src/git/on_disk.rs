//! An uncommitted file as git would store it. It is opened only when someone asks for its content or its id.

use std::cell::RefCell;
use std::fs::{File, Metadata};
use std::io::{self, Read};
use std::path::PathBuf;
use std::sync::OnceLock;

use git2::{AttrCheckFlags, Config, ObjectType, Oid, Repository};
use sha2::{Digest, Sha256};
use thread_local::ThreadLocal;

use super::repo::{GitContext, Repo};
use super::revision::ObjectId;
use crate::error::{Context, Result};
use crate::text::MAX_FILE_SIZE;

const LFS_VERSION: &str = "version https://git-lfs.github.com/spec/v1\n";
/// Git LFS takes no longer file for a pointer.
const MAX_POINTER_SIZE: u64 = 1024;

/// The settings that decide how a file is converted. `core.safecrlf` is left out: it only refuses to add some.
const CONVERSION_SETTINGS: [&str; 4] = ["autocrlf", "eol", "attributesfile", "ignorecase"];

/// A file or a link in the work tree.
pub(super) struct DiskFile {
    pub relative: PathBuf,
    pub on_disk: PathBuf,
    /// Of a link itself, not of its target.
    pub found: Metadata,
    /// Its id and size as git would store it, once it has been read.
    pub stored: OnceLock<(ObjectId, u64)>,
}

pub(super) struct Disk<'r> {
    repo: &'r Repo,
    converters: ThreadLocal<RefCell<Converter>>,
}

/// How a file gets from the disk into git.
enum Form {
    Link,
    LfsPointer,
    /// With its line endings converted, where the settings say so.
    Converted,
    /// Too large to convert in memory, and no text that a rule reads.
    AsItIs,
}

impl<'r> Disk<'r> {
    pub fn new(repo: &'r Repo) -> Self {
        Self { repo, converters: ThreadLocal::new() }
    }

    pub fn read(&self, file: &DiskFile) -> Result<Vec<u8>> {
        let cannot = || format!("cannot read {}", file.relative.display());
        match self.form(file)? {
            Form::Link => {
                let target = std::fs::read_link(&file.on_disk).context(cannot)?;
                Ok(target.into_os_string().into_encoded_bytes())
            }
            Form::LfsPointer => lfs_pointer(file).context(cannot),
            Form::AsItIs => std::fs::read(&file.on_disk).context(cannot),
            Form::Converted => {
                let converter = self.converters.get_or_try(|| Converter::new(self.repo).map(RefCell::new))?;
                let mut converter = converter.borrow_mut();
                if converter.held > MAX_FILE_SIZE {
                    *converter = Converter::new(self.repo)?;
                }
                converter.convert(file).git(cannot)
            }
        }
    }

    pub fn id(&self, file: &DiskFile) -> Result<ObjectId> {
        Ok(self.stored(file)?.0)
    }

    pub fn size(&self, file: &DiskFile) -> Result<u64> {
        match self.form(file)? {
            Form::AsItIs => Ok(file.found.len()),
            Form::Link | Form::LfsPointer | Form::Converted => Ok(self.stored(file)?.1),
        }
    }

    fn stored(&self, file: &DiskFile) -> Result<(ObjectId, u64)> {
        if let Some(&known) = file.stored.get() {
            return Ok(known);
        }
        let format = self.repo.handle()?.object_format();
        let (id, size) = if let Form::AsItIs = self.form(file)? {
            (Oid::hash_file_ext(ObjectType::Blob, &file.on_disk, format), file.found.len())
        } else {
            let content = self.read(file)?;
            (Oid::hash_object_ext(ObjectType::Blob, &content, format), content.len() as u64)
        };
        let id = id.git(|| format!("cannot read {}", file.relative.display()))?;
        Ok(*file.stored.get_or_init(|| (ObjectId(id), size)))
    }

    fn form(&self, file: &DiskFile) -> Result<Form> {
        if file.found.is_symlink() {
            return Ok(Form::Link);
        }
        let filter = self.repo.handle()?.get_attr_bytes(&file.relative, "filter", AttrCheckFlags::default());
        if filter.git(|| format!("cannot read the attributes of {}", file.relative.display()))?
            == Some(b"lfs")
        {
            return Ok(Form::LfsPointer);
        }
        Ok(if file.found.len() > MAX_FILE_SIZE as u64 { Form::AsItIs } else { Form::Converted })
    }
}

/// libgit2 converts a file only on its way into a repository, so this is a handle whose new blobs go to memory.
/// They stay there until it is dropped.
struct Converter {
    handle: Repository,
    held: usize,
}

impl Converter {
    fn new(repo: &Repo) -> Result<Self> {
        let handle = repo.new_handle()?;
        let prepare = || {
            let config = handle.config()?;
            let mut settings = String::from("[core]\n");
            for name in CONVERSION_SETTINGS {
                if let Ok(value) = config.get_string(&format!("core.{name}")) {
                    settings +=
                        &format!("{name} = \"{}\"\n", value.replace('\\', "\\\\").replace('"', "\\\""));
                }
            }
            handle.set_config(&Config::create_from_str(&settings)?)?;
            handle.odb()?.add_new_mempack_backend(1000).map(drop)
        };
        prepare().git(|| "cannot read the work tree")?;
        Ok(Self { handle, held: 0 })
    }

    fn convert(&mut self, file: &DiskFile) -> Result<Vec<u8>, git2::Error> {
        let blob = self.handle.find_blob(self.handle.blob_path(&file.on_disk)?)?;
        self.held += blob.size();
        Ok(blob.content().to_vec())
    }
}

/// What Git LFS's filter makes of a file. The filter itself is a program that the repository names, so it is not run.
fn lfs_pointer(file: &DiskFile) -> io::Result<Vec<u8>> {
    let mut source = File::open(&file.on_disk)?;
    let mut piece = Vec::new();
    source.by_ref().take(MAX_POINTER_SIZE).read_to_end(&mut piece)?;
    let is_pointer = file.found.len() < MAX_POINTER_SIZE && piece.starts_with(LFS_VERSION.as_bytes());
    if piece.is_empty() || is_pointer {
        return Ok(piece);
    }
    let mut hasher = Sha256::new();
    while !piece.is_empty() {
        hasher.update(&piece);
        piece.clear();
        source.by_ref().take(1 << 20).read_to_end(&mut piece)?;
    }
    let digest: String = hasher.finalize().iter().map(|byte| format!("{byte:02x}")).collect();
    Ok(format!("{LFS_VERSION}oid sha256:{digest}\nsize {}\n", file.found.len()).into_bytes())
}
