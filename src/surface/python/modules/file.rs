//! One file of a package. It is read when something first asks about it, and parsed only if that needs more than its text.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, OnceLock, PoisonError};

use super::cache::{self, Blob};
use super::compiled::Compiled;
use super::source::{Signs, Source};
use crate::error::{Error, Result};
use crate::git::{Entry, Revision};
use crate::python;
use crate::surface::api::TENSOR_CLASS;
use crate::surface::python::profile::Profile;
use crate::surface::python::summary::{Location, Summary, Uses};
use crate::surface::python::syntax::{self, FileContext};
use crate::surface::{Search, Site};
use crate::text::Span;

/// Tells the files of one comparison apart. A file that both revisions have has one id.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct FileId(pub usize);

pub struct File<'a> {
    pub id: FileId,
    /// Where its content is. For a link, that is the link's target.
    pub entry: Entry,
    pub context: FileContext,
    pub profile: &'static Profile,
    /// If not, it is read because others may import from it, and offers nothing itself.
    pub is_gated: bool,
    /// Whether the policy's `public` asks for names in it, which it may not export.
    pub is_named_by_policy: bool,
    /// Whether the change touches it, so that a fault in it is reported.
    pub is_changed: bool,
    /// Set if it is written in another language.
    pub compiled: Option<Compiled>,
    pub(super) revision: &'a Revision<'a>,
    /// An error here is the repository's. The file's own is kept as its summary.
    pub(super) blob: OnceLock<Result<Arc<Blob>, Box<Error>>>,
    pub(super) was_needed: AtomicBool,
}

/// Some names, ready to be sought in a text or in a summary.
pub struct Words {
    words: Vec<String>,
    /// Compiled when the first text is searched.
    search: OnceLock<Search>,
    hashes: Vec<u64>,
}

impl Words {
    pub fn new<'w>(words: impl Iterator<Item = &'w str> + Clone) -> Self {
        let hashes = words.clone().map(Uses::hash).collect();
        Self { words: words.map(str::to_owned).collect(), search: OnceLock::new(), hashes }
    }

    fn search(&self) -> &Search {
        self.search.get_or_init(|| Search::for_words(self.words.iter().map(String::as_str)))
    }
}

/// What a question about a file can be answered from.
enum Known<'f> {
    Summary(&'f Summary),
    Text(Arc<Source>),
}

impl File<'_> {
    pub fn location(&self) -> &Location {
        &self.context.location
    }

    pub fn site(&self) -> Site {
        Site { path: self.context.path.clone(), span: Span { line: 1, column: 1, width: 0 } }
    }

    pub fn summary(&self) -> Result<&Summary, &Error> {
        let blob = self.blob()?;
        let summarize = || {
            let mut slot = blob.source.lock().unwrap_or_else(PoisonError::into_inner);
            let source = slot.as_deref().ok_or_else(|| Error::new("its text is gone"))?;
            let summary = syntax::summarize(&self.context, source.text()?)?;
            debug_assert_eq!(
                source.misses(&summary),
                [""; 0],
                "the prefilter misses uses in {}",
                self.entry.path
            );
            *slot = None;
            Ok(summary)
        };
        blob.summary.get_or_init(summarize).as_ref()
    }

    pub(super) fn set_summary(&mut self, summary: Result<Summary>) {
        self.blob = OnceLock::from(Ok(Arc::new(Blob::of_summary(summary))));
    }

    /// A summary of its own, for taking apart. `None` if the file cannot be parsed.
    pub(super) fn fresh_summary(&self) -> Result<Option<Summary>> {
        Ok(self.read()?.text().and_then(|text| syntax::summarize(&self.context, text)).ok())
    }

    /// As [`Self::summary`], for the resolver. If there is none, an answer has a gap, and this file is the cause.
    pub fn needed_summary(&self) -> Option<&Summary> {
        let summary = self.summary().ok();
        if summary.is_none() {
            self.was_needed.store(true, Ordering::Relaxed);
        }
        summary
    }

    /// Why it cannot be read, if an answer needed it.
    pub fn needed_fault(&self) -> Option<&Error> {
        if self.was_needed.load(Ordering::Relaxed) { self.summary().err() } else { None }
    }

    /// What git said, if it could not give the file.
    pub fn repository_fault(&self) -> Option<&Error> {
        self.blob.get()?.as_ref().err().map(Box::as_ref)
    }

    pub fn may_use(&self, words: &Words) -> Result<bool> {
        Ok(match self.known()? {
            Known::Summary(summary) => words.hashes.iter().any(|&hash| summary.uses.has(hash)),
            Known::Text(source) => source.has_word(words.search()),
        })
    }

    /// Whether it may use names that it does not spell.
    pub fn may_enumerate(&self) -> Result<bool> {
        Ok(self.signs()?.enumerates)
    }

    /// Whether it may have an `__all__` that is not empty, or call an op.
    pub fn may_list_or_call(&self, op_modules: &Words) -> Result<bool> {
        Ok(match self.known()? {
            Known::Summary(summary) => summary.lists_names() || !summary.op_calls.is_empty(),
            Known::Text(source) => {
                let builds_ops =
                    || self.profile.op_builder.is_some_and(|builder| source.contains(builder.method));
                source.may_list_names() || source.has_word(op_modules.search()) || builds_ops()
            }
        })
    }

    /// Whether it may apply a decorator to another file's function.
    pub fn may_register(&self) -> Result<bool> {
        Ok(self.signs()?.registers)
    }

    /// The names of the classes that it may give members to.
    pub fn patched_classes(&self) -> Result<Vec<String>> {
        Ok(match self.known()? {
            Known::Summary(summary) => {
                let patches = summary.patchers.iter().flat_map(|patcher| &patcher.patches);
                patches.map(|patch| patch.class.clone()).collect()
            }
            Known::Text(source) => self
                .blob()
                .map_err(Clone::clone)?
                .patched_classes
                .get_or_init(|| source.patched_classes())
                .clone(),
        })
    }

    fn signs(&self) -> Result<Signs> {
        Ok(match self.known()? {
            Known::Summary(summary) => {
                Signs { enumerates: summary.uses.enumerates(), registers: !summary.registrations.is_empty() }
            }
            Known::Text(source) => *self.blob().map_err(Clone::clone)?.signs.get_or_init(|| source.signs()),
        })
    }

    /// Whether it may give members to its framework's `Tensor`, so that it is needed whichever names are in focus.
    pub fn may_describe_tensor(&self) -> Result<bool> {
        let (profile, inner) = (self.profile, self.location().module.split_once('.').map(|(_, inner)| inner));
        let lists = profile.method_lists.iter().map(|(module, _)| *module);
        let is_named =
            lists.chain(profile.prototype.map(|stub| stub.module)).any(|module| Some(module) == inner);
        Ok(is_named
            || (profile.native_tensor.is_some()
                && self.patched_classes()?.iter().any(|class| class == TENSOR_CLASS)))
    }

    fn known(&self) -> Result<Known<'_>> {
        let blob = self.blob().map_err(Clone::clone)?;
        let source = blob.source.lock().unwrap_or_else(PoisonError::into_inner).clone();
        match source {
            Some(source) => Ok(Known::Text(source)),
            None => self.summary().map(Known::Summary).map_err(Clone::clone),
        }
    }

    fn blob(&self) -> Result<&Blob, &Error> {
        let read = || match self.entry.stored_id() {
            Some(id) if self.entry.is_file() => cache::get_or_read(id, &self.context, || self.read()),
            _ => Ok(Arc::new(Blob::new(self.read()?))),
        };
        self.blob.get_or_init(|| read().map_err(Box::new)).as_deref().map_err(Box::as_ref)
    }

    fn read(&self) -> Result<Source> {
        let path = &self.entry.path;
        let absent = |why: &str| Ok(Source::absent(Error::new(why).in_file(path)));
        if !self.entry.is_file() {
            return absent("it is a submodule, or a link that leads to no Python in the repository");
        }
        // Asking the size costs a second look-up, so it is asked only of what a change can have made huge.
        if self.is_changed
            && let Err(error) = python::check_size(path, self.revision.size(&self.entry)?)
        {
            return Ok(Source::absent(error));
        }
        Ok(Source::new(path, self.revision.read(&self.entry)?))
    }
}

/// The uses of a file's summary that the prefilter does not find in its text. There must be none.
pub fn uses_that_the_prefilter_misses(bytes: Vec<u8>, op_modules: &[&'static str]) -> Vec<String> {
    let location = Location { module: "package.inner".into(), is_package: true, is_stub: false };
    let context = FileContext {
        path: "file.py".into(),
        location,
        op_modules: op_modules.into(),
        signature_function: None,
        op_builder: None,
        origins: None,
    };
    let source = Source::new(&context.path, bytes);
    let summary = source.text().and_then(|text| syntax::summarize(&context, text));
    summary.map_or_else(|_| Vec::new(), |summary| source.misses(&summary))
}
