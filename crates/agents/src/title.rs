//! What a recorded session is called.

use autopilot_protocol::agent::{AgentUpdate, TurnEvent};
use autopilot_protocol::session::Fact;

/// Follows a session's updates. Its text is neither masked nor shortened.
#[derive(Debug, Default)]
pub struct Title {
    given: Option<String>,
    first_prompt: Option<String>,
    /// The latest before any work, since `/clear` or `/model` often comes before the one that matters.
    command: Option<String>,
    has_worked: bool,
}

impl Title {
    pub fn learn(&mut self, update: &AgentUpdate) {
        match update {
            AgentUpdate::Session(Fact::Title(text)) if !text.trim().is_empty() => {
                self.given = Some(text.clone())
            }
            AgentUpdate::Prompt(text) if self.first_prompt.is_none() => {
                if !is_command(text) {
                    self.first_prompt = Some(text.clone());
                } else if !self.has_worked {
                    self.command = Some(text.clone());
                }
            }
            AgentUpdate::Turn(TurnEvent::Began) => self.has_worked = true,
            _ => {}
        }
    }

    /// Whether the agent was asked for anything, by a prompt or by a command that it worked on.
    pub fn has_begun(&self) -> bool {
        self.first_prompt.is_some() || self.has_worked
    }

    /// The title that the user or the program gave.
    pub fn given(&self) -> Option<&str> {
        self.given.as_deref()
    }

    /// The first prompt, or else a command.
    pub fn opening(&self) -> Option<&str> {
        self.first_prompt.as_deref().or(self.command.as_deref())
    }
}

/// A prompt may also start with a path.
fn is_command(text: &str) -> bool {
    let name = text.strip_prefix('/').and_then(|rest| rest.split_whitespace().next());
    text.starts_with('!') || name.is_some_and(|name| !name.contains(['/', '.']))
}
