//! Runs a repository's set-up in a new worktree, as a card in the task's thread, before its agent starts.

mod card;
mod file;

use std::path::{Path, PathBuf};

use autopilot_connector::{HubChannel, Surroundings, repository_file, script};
use autopilot_hub_core::tasks::{self, WorktreeLayout};
use autopilot_protocol::agent::AgentUpdate;
use autopilot_protocol::approval::Choice;
use autopilot_protocol::tunnel::AgentCommand;
use tokio::sync::mpsc::{self, UnboundedSender};
use tokio::sync::watch;

use crate::store::Store;
use crate::{file_tree, worktrees};
use card::Card;
pub(crate) use file::{SetUpFile, read_text};

const AFTERWARDS: &str =
    "Send your message now to go on without it, or archive and restore the task to run it again.";
const EMPTY_SUBMODULES: &str = "This repository has submodules, which git leaves empty in a new worktree. To fill \
                                them, put `git submodule update --init --recursive` in `setup` in .autopilot.toml.";

/// Whether the agent is to start.
#[derive(PartialEq)]
pub(crate) enum Next {
    StartAgent,
    Stop,
}

enum Answer {
    Run,
    Skip,
    Stop,
}

pub(crate) struct SetUp<'a> {
    pub layout: &'a WorktreeLayout,
    pub surroundings: &'a Surroundings,
    pub store: &'a Store,
    /// Tells the tasks that wait for the same answer that a set-up was accepted.
    pub acceptances: &'a watch::Sender<()>,
}

/// The checkout that a task was ordered from. That may be another task's, and gone by now.
pub(crate) fn source_folder(layout: &WorktreeLayout) -> PathBuf {
    let repository = layout.repository.strip_suffix("/.git").unwrap_or(&layout.repository);
    PathBuf::from(if Path::new(&layout.source).is_dir() { &layout.source } else { repository })
}

/// What to tell the user if the agent is about to start with empty submodules.
pub(crate) async fn submodule_notice(layout: &WorktreeLayout) -> Option<String> {
    worktrees::has_empty_submodules(Path::new(&layout.path)).await.then(|| EMPTY_SUBMODULES.to_owned())
}

impl SetUp<'_> {
    /// An error has the cause and the remedy.
    pub(crate) async fn run(&self, hub: &mut HubChannel) -> Result<Next, String> {
        let next = self.run_file(hub).await?;
        if next == Next::StartAgent
            && let Some(notice) = submodule_notice(self.layout).await
        {
            hub.send([AgentUpdate::Notice(notice)]);
        }
        Ok(next)
    }

    /// The file is read once, so what runs is what was shown.
    async fn run_file(&self, hub: &mut HubChannel) -> Result<Next, String> {
        let source = source_folder(self.layout);
        let file = SetUpFile::read(&source).await.map_err(|error| format!("{error} {AFTERWARDS}"))?;
        let Some(file) = file else { return Ok(Next::StartAgent) };
        let mut card = Card::new(&hub.instance);
        let acceptances = self.acceptances.subscribe();
        if self.is_accepted(&file).await? {
            hub.send([card.begin(&file)]);
        } else {
            hub.send([card.ask(&file, &self.layout.path)]);
            match self.await_answer(hub, &card, &file, acceptances).await? {
                Answer::Run => hub.send([card.begin(&file)]),
                Answer::Skip => return Ok(Next::StartAgent),
                Answer::Stop => return Ok(stop(hub, &card)),
            }
        }
        let (sender, mut output) = mpsc::unbounded_channel();
        let mut work = std::pin::pin!(self.perform(&file, &source, sender));
        let outcome = loop {
            tokio::select! {
                Some(text) = output.recv() => hub.send(card.log(&text)),
                outcome = &mut work => break outcome,
                command = hub.commands.recv() => {
                    if is_stop(&take(hub, command)) {
                        return Ok(stop(hub, &card));
                    }
                }
            }
        };
        while let Ok(text) = output.try_recv() {
            hub.send(card.log(&text));
        }
        hub.send([card.finish(outcome.as_ref().err())]);
        outcome.map(|()| Next::StartAgent).map_err(|failure| {
            let cause = failure.cause;
            format!(
                "The set-up failed, so the agent has not started. {cause} {AFTERWARDS}{}",
                card.last_output()
            )
        })
    }

    async fn is_accepted(&self, file: &SetUpFile) -> Result<bool, String> {
        let (repository, text) = (self.layout.repository.clone(), file.text.clone());
        let read = self.store.read(move |db| tasks::is_set_up_accepted(db, &repository, &text));
        read.await.map_err(|error| error.to_string())
    }

    async fn await_answer(
        &self,
        hub: &mut HubChannel,
        card: &Card,
        file: &SetUpFile,
        mut acceptances: watch::Receiver<()>,
    ) -> Result<Answer, String> {
        loop {
            let command = tokio::select! {
                command = hub.commands.recv() => take(hub, command),
                Ok(()) = acceptances.changed() => {
                    if self.is_accepted(file).await? {
                        hub.send([card.withdraw("The same text was accepted for another task.")]);
                        return Ok(Answer::Run);
                    }
                    continue;
                }
            };
            match command {
                AgentCommand::Settle { approval, verdict } if approval == card.id() => {
                    return match verdict {
                        Some(verdict) if verdict.choice == Choice::allow().id => self.accept(file).await,
                        Some(_) => Ok(Answer::Skip),
                        None => Ok(Answer::Stop),
                    };
                }
                command if is_stop(&command) => return Ok(Answer::Stop),
                _ => {}
            }
        }
    }

    async fn accept(&self, file: &SetUpFile) -> Result<Answer, String> {
        let (repository, text) = (self.layout.repository.clone(), file.text.clone());
        let write = self.store.write(move |tx| tasks::accept_set_up(tx.db, &repository, &text));
        write.await.map_err(|error| error.to_string())?;
        self.acceptances.send_replace(());
        Ok(Answer::Run)
    }

    async fn perform(
        &self,
        file: &SetUpFile,
        source: &Path,
        output: UnboundedSender<String>,
    ) -> Result<(), card::Failure> {
        // The receiver outlives this work.
        let say = |text: String| drop(output.send(text));
        let worktree = Path::new(&self.layout.path);
        for name in &file.copy {
            let (from, root, relative) = (source.join(name), worktree.to_owned(), name.clone());
            if !file_tree::exists(&from) {
                say(format!("{name} is not in {}, so it was not copied.\n", source.display()));
                continue;
            }
            let copied = file_tree::in_background(move || copy_into(&from, &root, &relative)).await;
            copied.map_err(|error| card::Failure::new(format!("{name:?} could not be copied ({error}).")))?;
            say(format!("Copied {name}\n"));
        }
        let Some(commands) = &file.script else { return Ok(()) };
        let status =
            script::run(commands, worktree, self.surroundings, say).await.map_err(card::Failure::new)?;
        if status.success() {
            return Ok(());
        }
        let cause = format!(
            "Its command ended with {status}. Correct `setup` in {:?}.",
            source.join(repository_file::NAME)
        );
        Err(card::Failure { cause, exit_code: status.code() })
    }
}

/// The repository decides what is in `worktree`, so a link there must not lead the copy out of it.
fn copy_into(from: &Path, worktree: &Path, name: &str) -> std::io::Result<()> {
    let to = worktree.join(name);
    let mut folders = to.ancestors().skip(1).take_while(|folder| *folder != worktree);
    if folders.any(Path::is_symlink) {
        return Err(std::io::Error::other("its folder is a link"));
    }
    to.parent().map_or(Ok(()), std::fs::create_dir_all)?;
    file_tree::copy(from, &to)
}

/// Confirms a command, so that it is not sent again. A hub that has gone counts as one that says to end.
fn take(hub: &HubChannel, command: Option<(u64, AgentCommand)>) -> AgentCommand {
    let Some((number, command)) = command else { return AgentCommand::End };
    hub.send([AgentUpdate::Took(number)]);
    if matches!(command, AgentCommand::Set { .. } | AgentCommand::SetMode(_)) {
        hub.send([AgentUpdate::Notice("The agent kept its settings, as it is still starting.".to_owned())]);
    }
    command
}

fn is_stop(command: &AgentCommand) -> bool {
    matches!(command, AgentCommand::Stop | AgentCommand::End)
}

fn stop(hub: &HubChannel, card: &Card) -> Next {
    hub.send([card.cancel(), AgentUpdate::Notice(format!("The set-up was stopped. {AFTERWARDS}"))]);
    Next::Stop
}
