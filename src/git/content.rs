//! A file's bytes, left where they were read to.

use std::ops::Deref;

use git2::{ObjectType, OdbObject, Oid, Repository};

/// Holding all of a large package costs no more than inflating it, since nothing is copied.
pub struct Content(Bytes);

enum Bytes {
    Owned(Vec<u8>),
    Inflated(OdbObject<'static>),
}

// SAFETY: libgit2 never changes an object once it is read, and counts its references atomically.
#[expect(unsafe_code, reason = "git2 does not mark its immutable objects as shareable")]
unsafe impl Send for Content {}
#[expect(unsafe_code, reason = "as for Send")]
unsafe impl Sync for Content {}

impl Content {
    #[expect(unsafe_code, reason = "git2 ties an object to its database, which libgit2 does not")]
    pub(super) fn of_blob(handle: &Repository, id: Oid) -> Result<Self, git2::Error> {
        let database = handle.odb()?;
        let object = database.read(id)?;
        if object.kind() != ObjectType::Blob {
            return Err(git2::Error::from_str("the object is not a file"));
        }
        // SAFETY: the object owns its bytes and points to nothing else, so it can outlive the database.
        Ok(Self(Bytes::Inflated(unsafe { std::mem::transmute::<OdbObject<'_>, OdbObject<'static>>(object) })))
    }
}

impl Default for Content {
    fn default() -> Self {
        Vec::new().into()
    }
}

impl From<Vec<u8>> for Content {
    fn from(bytes: Vec<u8>) -> Self {
        Self(Bytes::Owned(bytes))
    }
}

impl Deref for Content {
    type Target = [u8];

    fn deref(&self) -> &[u8] {
        match &self.0 {
            Bytes::Owned(bytes) => bytes,
            Bytes::Inflated(object) => object.data(),
        }
    }
}
