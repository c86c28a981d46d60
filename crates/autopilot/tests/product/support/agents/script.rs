//! What the model is to say and do, in words that fit every program.

use std::path::{Path, PathBuf};

use serde_json::Value;

/// One reply of the model.
pub(crate) type Step = Vec<Block>;

#[derive(Clone)]
pub(crate) enum Block {
    Say(String),
    Think(String),
    Use(Tool),
    Hang,
}

/// Something to do, with whichever tool the program has for it.
#[derive(Clone)]
pub(crate) enum Tool {
    Read(PathBuf),
    Edit { path: PathBuf, old: String, new: String },
    Write { path: PathBuf, content: String },
    Run(String),
    Todos(Vec<String>),
    Named { name: String, input: Value },
}

pub(crate) fn say(text: &str) -> Block {
    Block::Say(text.to_owned())
}

pub(crate) fn think(text: &str) -> Block {
    Block::Think(text.to_owned())
}

/// The reply never ends.
pub(crate) fn hang() -> Block {
    Block::Hang
}

/// Codex has no tool for this, and runs `cat`.
pub(crate) fn read(path: &Path) -> Block {
    Block::Use(Tool::Read(path.to_owned()))
}

/// Replaces whole lines, given without the last one's end. Claude must have read the file.
pub(crate) fn edit(path: &Path, old: &str, new: &str) -> Block {
    Block::Use(Tool::Edit { path: path.to_owned(), old: old.to_owned(), new: new.to_owned() })
}

/// Makes a new file.
pub(crate) fn write(path: &Path, content: &str) -> Block {
    Block::Use(Tool::Write { path: path.to_owned(), content: content.to_owned() })
}

/// Runs a shell command. Claude runs one that only reads, such as `echo`, without asking.
pub(crate) fn bash(command: &str) -> Block {
    Block::Use(Tool::Run(command.to_owned()))
}

/// Makes a to-do list, on which nothing is begun. Gemini asks first, and only its first model has the tool.
pub(crate) fn todos(subjects: &[&str]) -> Block {
    Block::Use(Tool::Todos(subjects.iter().map(|&subject| subject.to_owned()).collect()))
}

/// Calls one program's own tool.
pub(crate) fn call(tool: &str, input: &Value) -> Block {
    Block::Use(Tool::Named { name: tool.to_owned(), input: input.clone() })
}
