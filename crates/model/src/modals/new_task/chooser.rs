//! The lists of repositories, branches and models that a new task is chosen from.

use std::collections::BTreeMap;

use autopilot_protocol::api_error::ApiError;
use autopilot_protocol::repo::Target;
use indexmap::IndexSet;

use super::NewTaskDialog;
use crate::filter::Filter;
use crate::stores::Stores;

/// The name of its list, for scrolling.
pub const LIST: &str = "new task choices";

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Subject {
    Repository,
    Base,
    /// Of the agent program with this name.
    Model(String),
}

#[derive(Debug)]
pub struct Chooser {
    pub subject: Subject,
    pub query: String,
    /// An index into the choices that match the query.
    pub selected: usize,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Choice {
    /// `None` is the default.
    pub value: Option<String>,
    pub label: String,
    pub detail: Option<String>,
}

impl Chooser {
    pub(super) fn new(subject: Subject) -> Self {
        Self { subject, query: String::new(), selected: 0 }
    }
}

impl Choice {
    fn new(value: &str, label: &str, detail: Option<&str>) -> Self {
        Self { value: Some(value.to_owned()), label: label.to_owned(), detail: detail.map(str::to_owned) }
    }
}

impl NewTaskDialog {
    /// What the open chooser lists. A folder or a revision that is not listed can be typed in full.
    pub fn choices(&self, stores: &Stores) -> Vec<Choice> {
        let Some(Chooser { subject, query, .. }) = &self.chooser else { return Vec::new() };
        let typed = query.trim();
        let filter = Filter::new(typed);
        let mut choices = self.known_choices(subject, stores);
        choices.retain(|choice| {
            filter.matches(&format!("{} {}", choice.label, choice.detail.as_deref().unwrap_or_default()))
        });
        let exact = choices.iter().position(|choice| choice.value.as_deref() == Some(typed));
        match (exact, subject) {
            (Some(index), _) => choices[..=index].rotate_right(1),
            (None, Subject::Repository) if typed.starts_with('/') => {
                choices.insert(0, Choice::new(typed, typed, Some("Use this folder")));
            }
            (None, Subject::Base) if !typed.is_empty() => {
                choices.push(Choice::new(typed, typed, Some("Use this revision")))
            }
            (None, _) => {}
        }
        choices
    }

    /// Whether the hub has yet to give the open chooser its list, or why it could not.
    pub fn choices_status(&self) -> Option<Result<(), &ApiError>> {
        match &self.chooser.as_ref()?.subject {
            Subject::Repository => Some(Ok(())),
            Subject::Base => Some(self.repository()?.as_ref().map(drop)),
            Subject::Model(program) => Some(self.models.get(program)?.as_ref().map(drop)),
        }
    }

    /// The repositories on the hub's machine that have had agents, those that were explored, and those of runners.
    pub(super) fn repositories(&self, stores: &Stores) -> Vec<Choice> {
        let local = stores.rooms.iter().filter(|(id, _)| id.backend.is_local());
        let known =
            local.filter_map(|(_, room)| room.repository.as_ref()).filter(|name| name.starts_with('/'));
        let folders: IndexSet<_> = known.chain(&self.suggested_folders).collect();
        let folders = folders
            .into_iter()
            .map(|folder| Choice::new(folder, &Target::Folder(folder.clone()).title(), Some(folder)));
        let mut offered = BTreeMap::<_, Vec<_>>::new();
        for runner in stores.runner_rooms() {
            offered.entry(&runner.offer.repository.name).or_default().push(runner.name);
        }
        let offered = offered
            .into_iter()
            .map(|(name, runners)| Choice::new(name, name, Some(&format!("On {}", runners.join(", ")))));
        folders.chain(offered).collect()
    }

    fn known_choices(&self, subject: &Subject, stores: &Stores) -> Vec<Choice> {
        match subject {
            Subject::Repository => self.repositories(stores),
            Subject::Base => {
                let branches = self.repository().into_iter().flatten().flat_map(|info| &info.branches);
                branches.map(|branch| Choice::new(branch, branch, None)).collect()
            }
            Subject::Model(program) => {
                let default = Choice {
                    value: None,
                    label: "Default model".to_owned(),
                    detail: Some(format!("What {program} is set to use")),
                };
                let models = self.models.get(program).into_iter().flatten().flatten();
                let models =
                    models.map(|model| Choice::new(&model.value, &model.name, model.description.as_deref()));
                [default].into_iter().chain(models).collect()
            }
        }
    }
}
