//! The specs of two revisions, as far as they can differ.

use std::path::Path;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::file::SpecFile;
use super::line::Line;
use crate::error::Result;
use crate::surface::Focus;
use crate::surface::api::{Api, last_part};

pub struct SpecRevisions {
    files: [SpecFile; 2],
    /// The names whose lines differ.
    pub changed: Vec<String>,
    /// Each name that left the spec only because its object gained an earlier name, with that name.
    displaced: Vec<(String, String)>,
}

impl SpecRevisions {
    /// Reads both files. Every line must have the frame of a spec line, and one that differs is checked in full.
    pub fn read(base: &Path, head: &Path) -> Result<Self> {
        let _stage = tracing::info_span!("specs").entered();
        let (old, new) = rayon::join(|| SpecFile::read(base), || SpecFile::read(head));
        let files = [old?, new?];
        let paths = files.each_ref().map(|file| &file.path);
        let [old, new] = files.each_ref().map(|file| file.lines().collect::<Vec<_>>());
        new.iter().try_for_each(|line| line.frame(paths[1]).map(drop))?;
        // Specs are sorted, so most of the two is the same from either end.
        let is_same = |(old, new): &(&Line<'_>, &Line<'_>)| (old.name, old.rest) == (new.name, new.rest);
        let first = old.iter().zip(&new).take_while(is_same).count();
        let last = old[first..].iter().rev().zip(new[first..].iter().rev()).take_while(is_same).count();
        let [old, new] = [&old, &new].map(|lines| &lines[first..lines.len() - last]);
        let [old_by_name, new_by_name] = [&old, &new]
            .map(|lines| lines.iter().map(|line| (line.name, line.rest)).collect::<FxHashMap<_, _>>());
        let differs =
            |line: &&Line<'_>, other: &FxHashMap<&str, &str>| other.get(line.name) != Some(&line.rest);
        let left: Vec<&Line<'_>> = old.iter().filter(|line| differs(line, &new_by_name)).collect();
        let came: Vec<&Line<'_>> = new.iter().filter(|line| differs(line, &old_by_name)).collect();
        left.iter().try_for_each(|line| line.fields(paths[0]).map(drop))?;
        came.iter().try_for_each(|line| line.fields(paths[1]).map(drop))?;

        let gone = left.iter().filter(|line| !new_by_name.contains_key(line.name));
        let added = came.iter().filter(|line| !old_by_name.contains_key(line.name));
        let displaced = displaced(gone.copied(), added.copied());
        let changed = left.iter().chain(&came).map(|line| line.name.to_owned()).collect();
        Ok(Self { files, changed, displaced })
    }

    /// The entries whose last name is in `focus`, at base and at head.
    pub fn apis(&self, focus: &Focus) -> Result<[Api; 2]> {
        let read = |file: &SpecFile| -> Result<Api> {
            let lines = file.lines().filter(|line| focus.has(last_part(line.name)));
            let objects = lines.map(|line| Ok((line.name.to_owned(), Arc::new(line.object(&file.path)?))));
            Ok(Api { objects: objects.collect::<Result<_>>()?, ..Api::default() })
        };
        let (old, new) = rayon::join(|| read(&self.files[0]), || read(&self.files[1]));
        let (old, mut new) = (old?, new?);
        for (name, successor) in &self.displaced {
            new.objects.extend(new.objects.get(successor).cloned().map(|object| (name.clone(), object)));
        }
        Ok([old, new])
    }

    /// The text of the spec at `path`, if that is one of the two.
    pub fn text_of(&self, path: &str, at_head: bool) -> Option<&str> {
        let file = &self.files[usize::from(at_head)];
        (*file.path == *path).then_some(&file.text)
    }

    /// As a source, for people.
    pub fn describe(&self) -> String {
        format!("specs: {} and {}", self.files[0].path, self.files[1].path)
    }
}

/// A spec has only the first of an object's names, so a line may have given way to a new one with an earlier name.
fn displaced<'a>(
    gone: impl Iterator<Item = &'a Line<'a>>,
    added: impl Iterator<Item = &'a Line<'a>>,
) -> Vec<(String, String)> {
    // What shows two lines to be one object, the surest first: content and last name, content, a function's last name.
    let marks = |line: &Line<'a>| {
        let (content, name) = (Some(line.rest), Some(last_part(line.name)));
        let has_hash = !line.rest.contains("'***");
        [
            ((content, name), has_hash),
            ((content, None), has_hash),
            ((None, name), is_function_name(line.name)),
        ]
        .into_iter()
        .filter_map(|(mark, applies)| applies.then_some(mark))
    };
    let mut earliest: FxHashMap<_, &str> = FxHashMap::default();
    for line in added {
        for mark in marks(line) {
            earliest.entry(mark).and_modify(|name| *name = line.name.min(name)).or_insert(line.name);
        }
    }
    let with_successor = |line: &Line<'a>| {
        let successor = marks(line).filter_map(|mark| earliest.get(&mark)).find(|name| **name < line.name)?;
        Some((line.name.to_owned(), (*successor).to_owned()))
    };
    gone.filter_map(with_successor).collect()
}

/// Whether it is in a module or in `Tensor`. Other classes share method names by chance.
fn is_function_name(name: &str) -> bool {
    let owner = last_part(crate::surface::api::parent(name));
    owner == crate::surface::api::TENSOR_CLASS || !owner.starts_with(char::is_uppercase)
}
