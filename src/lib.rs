//! An approval gate for the public interface of operator libraries and Python packages.
//!
//! A module imports only from those listed after it: `cli`, `adopt`, `bot`, `forge`, `generate`, `report`,
//! `evaluate`, `verdict`, `policy`, `findings`, `sources`, `presets`, `surface`, `pages`, `config`, `git`, `tensor`, `syntax`, `net`, `files`, `suggest`, `yaml`, `python`, `text`, `cache`, `threads`, `error`.

pub mod adopt;
pub mod bot;
pub mod cache;
pub mod cli;
pub mod config;
pub mod error;
pub mod evaluate;
pub mod files;
pub mod findings;
pub mod forge;
pub mod generate;
pub mod git;
pub mod net;
pub mod pages;
pub mod policy;
pub mod presets;
pub mod python;
pub mod report;
pub mod sources;
pub mod suggest;
pub mod surface;
pub mod syntax;
pub mod tensor;
pub mod text;
pub mod threads;
pub mod verdict;
pub mod yaml;
