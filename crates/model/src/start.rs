//! The start view: repositories to pick from, and a field to filter them or name another.

use crate::Message;
use autopilot_protocol::client::{RecordingSource, Sentence};
use autopilot_protocol::explore::{OwnRepo, RepoSuggestions};
use autopilot_protocol::repo::{NotARepo, Target};
use autopilot_protocol::terminal::{Terminals, Transcript};

/// Where a choice comes from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Source {
    /// The field.
    Typed,
    /// The folder that the program was started in.
    CurrentFolder,
    /// An earlier exploration.
    Recent,
    /// The user's GitHub account.
    Own,
}

/// A repository on offer.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Choice {
    /// Where it comes from.
    pub source: Source,
    /// What picking it explores.
    pub target: Target,
    /// Its description, or a folder's path.
    pub detail: String,
    /// Whether it is private.
    pub is_private: bool,
}

/// Anything that the start view lists.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Offer {
    /// To explore.
    Repository(Choice),
    /// To replay.
    Transcript(Transcript),
}

impl Offer {
    /// What picking it does.
    pub fn message(self) -> Message {
        match self {
            Self::Repository(choice) => Message::Explore(choice.target),
            Self::Transcript(transcript) => {
                Message::OpenRecording(transcript.title, Ok(RecordingSource::Transcript(transcript.id)))
            }
        }
    }
}

/// How far installing the hooks has got.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Installation {
    /// The hub has yet to answer.
    Asked,
    /// They are installed.
    Done,
    /// The settings were left as they are.
    Failed(Sentence),
}

/// The start view's state.
#[derive(Clone, Debug, Default)]
pub struct Start {
    /// What is in the field.
    pub query: String,
    /// The choice that Enter picks.
    pub selected: usize,
    /// Why the last Enter picked nothing.
    pub complaint: Option<NotARepo>,
    /// The current folder and recent repositories, once known.
    pub places: Option<Result<RepoSuggestions, Sentence>>,
    /// The user's repositories, once known.
    pub own: Option<Result<Vec<OwnRepo>, Sentence>>,
    /// Claude Code's hooks and past sessions, once known.
    pub terminals: Option<Terminals>,
    /// How installing the hooks from here went.
    pub installation: Option<Installation>,
}

impl Start {
    /// What matches the field, and what was typed if that names a repository.
    pub fn choices(&self) -> Vec<Choice> {
        let places = self.places.iter().flatten();
        let plain = |source, target: &Target| {
            let detail = if let Target::Folder(path) = target { path.clone() } else { String::new() };
            Choice { source, target: target.clone(), detail, is_private: false }
        };
        let current = places
            .clone()
            .flat_map(|places| &places.current)
            .map(|target| plain(Source::CurrentFolder, target));
        let recent = places.flat_map(|places| {
            places.recent.iter().filter(|target| Some(*target) != places.current.as_ref())
        });
        let own = self.own.iter().flatten().flatten().filter_map(|repo| {
            let (target, detail) =
                (Target::GitHub(repo.full_name.parse().ok()?), repo.description.clone().unwrap_or_default());
            Some(Choice { source: Source::Own, target, detail, is_private: repo.private })
        });
        let query = self.query.to_lowercase();
        let matches = |choice: &Choice| {
            let text = format!("{} {}", choice.target, choice.detail).to_lowercase();
            query.split_whitespace().all(|word| text.contains(word))
        };
        let mut choices: Vec<_> = current
            .chain(recent.map(|target| plain(Source::Recent, target)))
            .chain(own)
            .filter(matches)
            .collect();
        if let Ok(typed) = self.query.parse::<Target>() {
            // Half of a listed name is a filter, so the listed one is what Enter picks.
            let is_listed = choices.extract_if(.., |choice| choice.target == typed).count() > 0;
            let index = if is_listed || matches!(typed, Target::Folder(_)) { 0 } else { choices.len() };
            choices.insert(index, plain(Source::Typed, &typed));
        }
        choices
    }

    fn transcripts(&self) -> Vec<&Transcript> {
        let query = self.query.to_lowercase();
        let matches = |transcript: &&Transcript| {
            let text = format!("{} {}", transcript.title, transcript.folder.as_deref().unwrap_or_default())
                .to_lowercase();
            query.split_whitespace().all(|word| text.contains(word))
        };
        self.terminals.iter().flat_map(|terminals| &terminals.transcripts).filter(matches).collect()
    }

    /// Everything to pick from, in order. The user's own past work comes before their long list on GitHub.
    pub fn offers(&self) -> Vec<Offer> {
        let mut offers: Vec<_> = self.choices().into_iter().map(Offer::Repository).collect();
        let own = offers
            .iter()
            .position(|offer| matches!(offer, Offer::Repository(choice) if choice.source == Source::Own))
            .unwrap_or(offers.len());
        offers.splice(own..own, self.transcripts().into_iter().cloned().map(Offer::Transcript));
        offers
    }

    pub(crate) fn hear_terminals(&mut self, outcome: Result<Terminals, Sentence>) {
        if self.installation == Some(Installation::Asked) {
            self.installation =
                Some(outcome.clone().map_or_else(Installation::Failed, |_| Installation::Done));
        }
        // A key that may not see this machine is offered nothing.
        self.terminals = outcome
            .ok()
            .or(self.terminals.take())
            .or(Some(Terminals { has_hooks: true, transcripts: Vec::new() }));
    }

    pub(crate) fn set_query(&mut self, query: String) {
        (self.query, self.selected, self.complaint) = (query, 0, None);
    }

    pub(crate) fn move_selection(&mut self, step: isize) {
        self.selected = self.selected.saturating_add_signed(step).min(self.offers().len().saturating_sub(1));
    }

    /// The selected offer. If there is none, the view says why.
    pub(crate) fn submit(&mut self) -> Option<Offer> {
        let choice = self.offers().into_iter().nth(self.selected);
        self.complaint =
            self.query.parse::<Target>().err().filter(|_| choice.is_none() && !self.query.trim().is_empty());
        choice
    }
}
