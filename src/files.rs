//! Writing a file so that nobody ever sees half of it.

use std::fs::{self, File, Metadata, OpenOptions};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use crate::error::{Context, Result};

/// As many links as Linux follows.
const MAX_LINKS: usize = 40;

/// Gives `path` this content, and tells whether that took a write.
///
/// A file that has the content already is not touched. Any other is replaced in one step and keeps its
/// permissions; a link to it stays a link. Missing folders are made. A device or pipe, such as
/// `/dev/stdout`, is simply written to.
pub fn replace(path: &Path, content: impl AsRef<[u8]>) -> Result<bool> {
    write(path, content.as_ref()).context(|| format!("cannot write {}", path.display()))
}

/// The content that [`replace`] would take away. There is none in a missing file, a device or a pipe.
pub fn current(path: &Path) -> Result<Option<Vec<u8>>> {
    let read = || match metadata(path)? {
        Some(old) if old.is_file() && follow_links(path).is_some() => fs::read(path).map(Some),
        _ => Ok(None),
    };
    read().context(|| format!("cannot read {}", path.display()))
}

fn metadata(path: &Path) -> io::Result<Option<Metadata>> {
    match fs::metadata(path) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(None),
        found => found.map(Some),
    }
}

fn write(path: &Path, content: &[u8]) -> io::Result<bool> {
    let old = metadata(path)?;
    let Some(target) = follow_links(path).filter(|_| old.as_ref().is_none_or(Metadata::is_file)) else {
        send(OpenOptions::new().append(true).open(path)?, content)?;
        return Ok(true);
    };
    if old.as_ref().is_some_and(|old| old.len() == content.len() as u64) && fs::read(&target)? == content {
        return Ok(false);
    }
    let folder = target.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
    if !folder.is_dir() {
        fs::create_dir_all(folder)?;
    }
    let fill = |mut file: &File| {
        if let Some(old) = &old {
            // A container runs as root over its user's files. Anyone else may not give a file away, and need not.
            #[cfg(unix)]
            {
                use std::os::unix::fs::{MetadataExt, fchown};
                let _ = fchown(file, Some(old.uid()), Some(old.gid()));
            }
            file.set_permissions(old.permissions())?;
        }
        file.write_all(content)
    };
    let mut beside = tempfile::Builder::new();
    beside.prefix(".opgate-");
    #[cfg(target_os = "linux")]
    if let Ok(file) = nameless::create(folder) {
        fill(&file)?;
        if old.is_none() && nameless::link(&file, &target).is_ok() {
            return Ok(true);
        }
        // A link cannot replace a file.
        if let Ok(whole) = beside.make_in(folder, |path| nameless::link(&file, path)) {
            whole.persist(target)?;
            return Ok(true);
        }
    }
    // Opened like any new file, so that the umask decides its mode.
    let new = beside.make_in(folder, |path| File::create_new(path))?;
    fill(new.as_file())?;
    new.persist(target)?;
    Ok(true)
}

/// A file that gets its name once it is whole, so that a kill leaves nothing. Not every file system has them.
#[cfg(target_os = "linux")]
mod nameless {
    use std::os::fd::AsRawFd;

    use rustix::fs::{AtFlags, CWD, Mode, OFlags};

    use super::{File, Path, io};

    pub fn create(folder: &Path) -> io::Result<File> {
        let flags = OFlags::TMPFILE | OFlags::WRONLY | OFlags::CLOEXEC;
        Ok(rustix::fs::open(folder, flags, Mode::from_raw_mode(0o666))?.into())
    }

    pub fn link(file: &File, name: &Path) -> io::Result<()> {
        let open = format!("/proc/self/fd/{}", file.as_raw_fd());
        Ok(rustix::fs::linkat(CWD, open, CWD, name, AtFlags::SYMLINK_FOLLOW)?)
    }
}

/// Writes to a stream. A reader that has gone away is no error: the exit status still tells the result.
pub fn send(mut stream: impl Write, content: &[u8]) -> io::Result<()> {
    match stream.write_all(content).and_then(|()| stream.flush()) {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
        result => result,
    }
}

/// The file that `path` ends at, which need not exist. `None` when the way leads through an open
/// descriptor: replacing the file behind a redirected `/dev/stdout` would lose what else is printed.
fn follow_links(path: &Path) -> Option<PathBuf> {
    let mut path = path.to_owned();
    for _ in 0..MAX_LINKS {
        if path.starts_with("/dev/fd") || path.starts_with("/proc") || path == Path::new("/dev/stdout") {
            return None;
        }
        let Ok(next) = fs::read_link(&path) else { break };
        path.pop();
        path.push(next);
    }
    Some(path)
}

#[cfg(all(test, unix))]
mod tests {
    use std::os::fd::AsRawFd;
    use std::os::unix::fs::{MetadataExt, PermissionsExt, symlink};

    use super::*;

    #[test]
    fn a_file_is_replaced_only_when_it_differs_and_keeps_its_mode() {
        let dir = tempfile::tempdir().unwrap();
        let path = dir.path().join("new/folder/file");
        assert!(replace(&path, "one").unwrap());
        fs::set_permissions(&path, fs::Permissions::from_mode(0o750)).unwrap();
        let inode = fs::metadata(&path).unwrap().ino();
        assert!(!replace(&path, "one").unwrap());
        assert_eq!(fs::metadata(&path).unwrap().ino(), inode);
        assert!(replace(&path, "two").unwrap());
        assert_eq!(fs::read_to_string(&path).unwrap(), "two");
        assert_eq!(fs::metadata(&path).unwrap().mode() & 0o777, 0o750);
        assert_eq!(fs::read_dir(path.parent().unwrap()).unwrap().count(), 1);
    }

    #[test]
    fn a_link_stays_a_link() {
        let dir = tempfile::tempdir().unwrap();
        let link = dir.path().join("link");
        symlink("real", &link).unwrap();
        replace(&link, "one").unwrap();
        replace(&link, "two").unwrap();
        assert!(link.is_symlink());
        assert_eq!(fs::read_to_string(dir.path().join("real")).unwrap(), "two");
    }

    #[test]
    fn a_redirected_descriptor_keeps_what_was_printed() {
        let mut log = tempfile::NamedTempFile::new().unwrap();
        log.write_all(b"first ").unwrap();
        replace(Path::new(&format!("/dev/fd/{}", log.as_raw_fd())), "second").unwrap();
        assert_eq!(fs::read_to_string(log.path()).unwrap(), "first second");
    }

    #[test]
    fn a_folder_is_an_error_that_names_it() {
        let dir = tempfile::tempdir().unwrap();
        let error = replace(dir.path(), "text").unwrap_err();
        assert!(error.message.contains(dir.path().to_str().unwrap()));
    }
}
