//! What allow rules would have to cover for a request to run unasked.

use std::path::{Path, PathBuf};

use autopilot_protocol::action::{ToolKind, Topic};

use crate::arguments::{self, Role};
use crate::case::Case;
use crate::obstacle::Obstacle;
use crate::pattern::{ANYTHING, glob};
use crate::scope::{self, CheckoutScope, Reach};
use crate::shell::{Pattern, Script, Words};

/// Each string given to an unknown tool is looked up as a path, so a call with more than this asks.
const STRING_LIMIT: usize = 32;
/// Programs that change none of the files that they are given.
const READERS: [&str; 9] = ["cat", "diff", "du", "grep", "head", "ls", "stat", "tail", "wc"];

/// A piece of a request that needs a rule of its own.
pub(crate) enum Part {
    Command {
        command: Words,
        /// How many words a rule must spell out, since its star stands only for what is in the checkout.
        to_spell_out: usize,
    },
    /// From the checkout's root.
    File(String),
    Call {
        host: Option<String>,
    },
}

impl Part {
    pub(crate) fn is_allowed_by(&self, pattern: &str) -> bool {
        match self {
            Self::Command { command, to_spell_out } => Pattern::parse(pattern)
                .and_then(|pattern| pattern.matched_words(command))
                .is_some_and(|count| count >= *to_spell_out),
            Self::File(path) => glob(pattern).is_some_and(|glob| glob.is_match(path)),
            Self::Call { host } => pattern == ANYTHING || host.as_deref() == Some(pattern),
        }
    }

    pub(crate) fn narrowest_pattern(&self) -> String {
        match self {
            Self::Command { command, .. } => command.to_pattern(),
            Self::File(path) => globset::escape(path),
            Self::Call { host } => host.as_deref().unwrap_or(ANYTHING).to_owned(),
        }
    }
}

/// A real path that an argument could mean.
pub(crate) struct Place {
    pub path: PathBuf,
    pub may_be_read: bool,
    pub may_be_changed: bool,
}

/// A request that rules could allow, unless what its folders hold forbids that.
pub(crate) struct Needs {
    /// Never empty.
    pub parts: Vec<Part>,
    pub places: Vec<Place>,
    pub scope: CheckoutScope,
}

impl Needs {
    pub(crate) fn of(case: &Case) -> Result<Self, Obstacle> {
        if case.is_for_a_person() {
            return Err(Obstacle::ForAPerson);
        }
        let mut needs = Self { parts: Vec::new(), places: Vec::new(), scope: case.scope()? };
        let invocation = case.invocation();
        let input = invocation.input();
        match invocation.kind() {
            _ if !input.is_object() => return Err(Obstacle::Unstated),
            ToolKind::Run => needs.add_script(case)?,
            _ if invocation.has_code() || arguments::has_code(input) => return Err(Obstacle::Code),
            _ if arguments::mentions_sandbox(input) => return Err(Obstacle::Options),
            ToolKind::Read | ToolKind::Edit => needs.add_files(case)?,
            _ => needs.add_call(case)?,
        }
        if needs.parts.is_empty() { Err(Obstacle::Unstated) } else { Ok(needs) }
    }

    /// Goes through the folders that the request names, which is slow, and so comes last.
    pub(crate) fn check_folders(&self) -> Result<(), Obstacle> {
        let paths = self.places.iter().map(|place| place.path.as_path());
        let is_protected =
            |path: &Path| path.file_name().is_some_and(|name| scope::names_protected(name.as_ref()));
        if scope::holds(paths, is_protected)? { Err(Obstacle::HoldsProtected) } else { Ok(()) }
    }

    fn add_script(&mut self, case: &Case) -> Result<(), Obstacle> {
        let invocation = case.invocation();
        let script = Script::parse(invocation.command().ok_or(Obstacle::Unstated)?);
        if let Some(obstacle) = script.obstacle {
            return Err(obstacle);
        }
        if invocation.has_command_options() {
            return Err(Obstacle::Options);
        }
        if let Some(folder) = case.working_folder() {
            if self.scope.locate(folder)?.iter().any(|real| self.scope.relative(real).is_none()) {
                return Err(Obstacle::Outside);
            }
            self.scope.enter(folder)?;
        }
        script.commands.into_iter().try_for_each(|command| self.add_command(command))
    }

    fn add_command(&mut self, command: Words) -> Result<(), Obstacle> {
        if let Some(obstacle) = command.obstacle() {
            return Err(obstacle);
        }
        let is_cd = command.program() == "cd";
        let may_be_changed = !READERS.contains(&command.program());
        let mut to_spell_out = 0;
        for (index, word) in command.arguments() {
            for path in self.scope.locate_pieces(word)? {
                match self.scope.reach(&path) {
                    Reach::Above if !is_cd => return Err(Obstacle::HoldsProtected),
                    Reach::Above | Reach::Outside => to_spell_out = index + 1,
                    Reach::Inside => {}
                }
                // Going into a folder does nothing to what it holds.
                if !is_cd {
                    self.places.push(Place { path, may_be_read: true, may_be_changed });
                }
            }
        }
        match &command.words[..] {
            _ if !is_cd => self.scope.has_run = true,
            [_, target] if !target.starts_with('-') => self.scope.enter(target)?,
            _ => return Err(Obstacle::LostFolder),
        }
        self.parts.push(Part::Command { command, to_spell_out });
        Ok(())
    }

    fn add_files(&mut self, case: &Case) -> Result<(), Obstacle> {
        let is_edit = case.invocation().kind() == ToolKind::Edit;
        for written in case.paths() {
            // A tool may trim it, and then it is another file.
            if written.trim() != written {
                return Err(Obstacle::Unresolved);
            }
            for path in self.scope.locate(written)? {
                self.require_inside(&path)?;
                self.parts.push(Part::File(self.scope.relative(&path).ok_or(Obstacle::Unwritable)?));
                self.places.push(Place { path, may_be_read: !is_edit, may_be_changed: is_edit });
            }
        }
        Ok(())
    }

    /// Nothing says what such a tool does with its arguments, so any string among them could be a path.
    fn add_call(&mut self, case: &Case) -> Result<(), Obstacle> {
        let invocation = case.invocation();
        let strings: Vec<_> = case.diff_paths().chain(arguments::strings(invocation.input())).collect();
        if strings.len() > STRING_LIMIT {
            return Err(Obstacle::TooMuch);
        }
        let named: Vec<_> = arguments::with_role(invocation.input(), Role::Path)
            .into_iter()
            .flat_map(arguments::strings)
            .collect();
        let is_offline = invocation.topic() != Some(Topic::Web);
        let may_be_changed = invocation.kind() != ToolKind::Search;
        for text in strings {
            self.scope.locate_pieces(text)?;
            let file = file_in_url(text);
            for path in self.scope.locate(file.as_deref().unwrap_or(text))? {
                // A string such as `/api/users` only looks like a path.
                if self.scope.reach(&path) != Reach::Outside || named.contains(&text) || is_on_disk(&path) {
                    self.require_inside(&path)?;
                    self.places.push(Place { path, may_be_read: is_offline, may_be_changed });
                }
            }
        }
        self.parts.push(Part::Call { host: case.host() });
        Ok(())
    }

    fn require_inside(&self, path: &Path) -> Result<(), Obstacle> {
        match self.scope.reach(path) {
            Reach::Inside => Ok(()),
            Reach::Outside => Err(Obstacle::Outside),
            Reach::Above => Err(Obstacle::HoldsProtected),
        }
    }
}

fn file_in_url(text: &str) -> Option<String> {
    let url = url::Url::parse(text).ok().filter(|url| url.scheme() == "file")?;
    url.to_file_path().ok()?.into_os_string().into_string().ok()
}

/// Whether some part of a whole path exists, besides the root.
fn is_on_disk(path: &Path) -> bool {
    path.ancestors().any(|start| start.parent().is_some() && start.exists())
}
