//! Where the hub can run a task, and what that means for the task's processes.

mod sandbox;

use std::collections::HashMap;
use std::path::Path;

use autopilot_connector::{Enclosure, Sandbox};
use autopilot_git::confinement;
use autopilot_hub_core::tasks::WorktreeLayout;
use autopilot_hub_core::{Error, Result, review, tasks};
use autopilot_protocol::task::Place;

use crate::data_dir::DataDir;
use crate::store::Store;
pub(crate) use sandbox::{confine_git, git_settings_files};

const CONFINED: Error = Error::Conflict(
    "That folder is a sandboxed task's worktree, so no other agent starts from it. Use the repository's own checkout.",
);
const NOT_HERE: Error = Error::Conflict("A runner's own place is local, sandbox or a wrapper.");
const NEEDS_WORKTREE: &str =
    "A sandbox needs a worktree of its own, so it cannot work in the checkout itself.";

/// What a task's processes work on.
#[derive(Clone, Copy)]
pub(crate) struct Work<'a> {
    pub program: &'a str,
    pub folder: &'a str,
    /// Git's common folder.
    pub repository: &'a str,
    pub worktree: Option<&'a WorktreeLayout>,
}

pub(crate) fn all(data_dir: &DataDir) -> Result<Vec<Place>> {
    let wrappers = data_dir.settings()?.wrappers.into_iter().map(|wrapper| Place::from(wrapper.name));
    let wrappers = wrappers.filter(|place| matches!(place, Place::Named(_)));
    let sandbox = cfg!(target_os = "linux").then_some(Place::Sandbox);
    Ok([Place::Local].into_iter().chain(sandbox).chain(wrappers).collect())
}

/// Fails, with the remedy, unless a task of the repository with this common folder can run there.
pub(crate) async fn require(
    data_dir: &DataDir,
    place: &Place,
    repository: &str,
    has_worktree: bool,
) -> Result<()> {
    match place {
        Place::Local => Ok(()),
        Place::AnyRunner => Err(NOT_HERE),
        Place::Sandbox if !has_worktree => Err(Error::Unusable(NEEDS_WORKTREE.to_owned())),
        Place::Sandbox => {
            sandbox::require_loose_refs(repository)?;
            Sandbox::check().await.map_err(Error::Unavailable)
        }
        Place::Named(name) => {
            let wrapper = autopilot_connector::CommandLine::new(wrapper(data_dir, name)?);
            wrapper.find().await.map(drop).map_err(|_| {
                Error::Unavailable(format!(
                    "The wrapper {name:?} runs `{wrapper}`, whose program is not on the PATH. Install it, or correct \
                     settings.json."
                ))
            })
        }
    }
}

/// A program that starts in a sandboxed task's worktree would load whatever settings that task's agent left there.
pub(crate) fn require_unconfined(folder: &str) -> Result<()> {
    confinement::of(Path::new(folder)).map_or(Ok(()), |_| Err(CONFINED))
}

/// The settings are read each time, so a change needs no restart.
pub(crate) fn enclosure(data_dir: &DataDir, place: &Place, work: Work<'_>) -> Enclosure {
    let enclosure = match (place, work.worktree) {
        (Place::Local, _) => require_unconfined(work.folder).map(|()| Enclosure::None),
        (Place::Sandbox, Some(layout)) => {
            sandbox::for_agent(data_dir, work.program, layout).map(Enclosure::Sandbox)
        }
        (Place::AnyRunner, _) => Err(NOT_HERE),
        (Place::Sandbox, None) => Err(Error::Unusable(NEEDS_WORKTREE.to_owned())),
        (Place::Named(name), _) => wrapper(data_dir, name)
            .map(|words| Enclosure::Wrapper(words.iter().map(|word| fill_in(word, work)).collect())),
    };
    enclosure.unwrap_or_else(|error| Enclosure::Missing(error.to_string()))
}

/// This comes before the hub runs any git.
pub(crate) async fn confine_known(store: &Store, data_dir: &DataDir) -> Result<()> {
    let read =
        store.read(|db| tasks::sandboxed(db)?.into_iter().map(|task| review::subject(db, task)).collect());
    let sandboxed: Vec<review::Subject> = read.await?;
    let mut settings_files = HashMap::new();
    for (program, own) in
        sandboxed.into_iter().filter_map(|task| Some((task.program.unwrap_or_default(), task.worktree?)))
    {
        let repository = &own.layout.repository;
        if !settings_files.contains_key(repository) {
            settings_files.insert(repository.clone(), git_settings_files(repository).await);
        }
        confine_git(data_dir, &program, &own.layout, settings_files[repository].clone());
    }
    Ok(())
}

/// In one pass, since a path may itself hold braces.
fn fill_in(word: &str, work: Work<'_>) -> String {
    let parts: Vec<_> =
        word.split("{folder}").map(|part| part.replace("{repository}", work.repository)).collect();
    parts.join(work.folder)
}

fn wrapper(data_dir: &DataDir, name: &str) -> Result<Vec<String>> {
    let Some(wrapper) = data_dir.settings()?.wrappers.into_iter().find(|wrapper| wrapper.name == name) else {
        let names: Vec<_> = all(data_dir)?.iter().map(Place::to_string).collect();
        return Err(Error::Unusable(format!(
            "There is no place named {name:?}. Choose one of {}, or add it to the wrappers in settings.json.",
            names.join(", ")
        )));
    };
    shell_words::split(&wrapper.command).ok().filter(|words| !words.is_empty()).ok_or_else(|| {
        Error::DataDir(format!(
            "cannot read the wrapper {name:?} in settings.json. Give a program, and close each quote"
        ))
    })
}
