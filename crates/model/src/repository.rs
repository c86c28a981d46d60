//! A repository that is being explored.

use autopilot_protocol::Timestamp;
use autopilot_protocol::explore::{Exploration, Finding};
use autopilot_protocol::repo::Target;

use crate::intro::{Intro, State};
use crate::markdown::Document;
use crate::overlay::Overlay;

/// The repository view, and the overlay over it.
#[derive(Clone, Debug)]
pub struct Repository {
    /// Tells this exploration's findings from those of an earlier one.
    pub number: u64,
    /// What is explored, under its present name once that is known.
    pub target: Target,
    /// What has been found.
    pub exploration: Exploration,
    /// The README, whole where the backend gives that.
    pub readme: Option<Document>,
    /// The agent that tells it.
    pub intro: Intro,
    /// Where it is told.
    pub overlay: Overlay,
}

impl Repository {
    pub(crate) fn new(number: u64, target: Target) -> Self {
        let (exploration, intro, overlay) = Default::default();
        Self { number, target, exploration, readme: None, intro, overlay }
    }

    /// Its name: `owner/name`, or a folder's last part.
    pub fn title(&self) -> String {
        crate::start::title(&self.target)
    }

    /// Greets the user, and says whether that was still to do.
    pub(crate) fn greet(&mut self, user_name: Option<&str>, now: Timestamp) -> bool {
        let is_due = *self.intro.state() == State::Greeting;
        if is_due {
            self.intro.greet(&mut self.overlay, user_name, &self.target, now);
        }
        is_due
    }

    pub(crate) fn absorb(&mut self, finding: &Finding, now: Timestamp) {
        if !self.intro.is_working() {
            return;
        }
        match finding {
            // A renamed repository has a new name, and a relative path a whole one.
            Finding::Metadata(repo) => {
                if let Some(target) = repo.full_name.as_deref().and_then(|name| name.parse().ok()) {
                    self.target = target;
                }
            }
            Finding::Readme(text) => self.readme = text.as_deref().map(Document::parse_readme),
            _ => {}
        }
        self.exploration.absorb(finding.clone());
        self.intro.tell(&mut self.overlay, finding, &self.exploration, self.readme.as_ref(), now);
    }
}
