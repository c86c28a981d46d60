//! Codex takes messages and stops through its daemon. Without that, messages go by `codex queue` and only Escape
//! stops it. Within a turn, a hook takes them either way.

use std::path::Path;

use serde_json::{Value, json};

use super::daemon::CodexDaemon;
use super::session::is_of_subagent;
use crate::json::str_field;
use crate::remote::{
    self, Command, Composer, Daemon, Errand, Remote, Route, Routes, Screen, Situation, Turn,
};

const MARKERS: [&str; 1] = ["›"];
const PLACEHOLDERS: [&str; 1] = ["Ask Codex to do anything"];
const INTERRUPTED: &str = "■ Conversation interrupted";

const NO_TERMINAL_KNOWN: &str = "Codex does not say which terminal shows it, and it goes on if that closes. \
                                 \"codex resume\" shows it again.";
const UNSTOPPABLE: &str = "Outside tmux and without its daemon, Codex can be stopped only there.";
const PAUSED: &str = "After an interruption, Codex takes its next message only there, unless it runs in tmux or in its daemon.";

pub(super) struct CodexRemote;

impl Remote for CodexRemote {
    fn routes(&self, Situation { is_in_daemon, is_in_tmux, turn, .. }: Situation) -> Routes {
        // Its daemon could add a message to a turn too, but drops that if the turn is stopped first.
        let mid_turn = Some(Route::Hook);
        if is_in_daemon {
            let route = Some(Route::Daemon);
            return Routes { prompt: route, mid_turn, stop: route, remark: Some(NO_TERMINAL_KNOWN) };
        }
        // An interruption pauses its queue until another turn has ended.
        let (prompt, remark) = match (turn, is_in_tmux) {
            (Turn::Interrupted, true) => (Some(Route::Tmux), None),
            (Turn::Interrupted, false) => (None, Some(PAUSED)),
            (_, true) => (Some(Route::Command), None),
            (_, false) => (Some(Route::Command), Some(UNSTOPPABLE)),
        };
        Routes { prompt, mid_turn, stop: is_in_tmux.then_some(Route::Tmux), remark }
    }

    fn daemon(&self) -> Option<&'static dyn Daemon> {
        Some(&CodexDaemon)
    }

    fn command(&self, session: &str, transcript: &Path, text: &str) -> Option<Command> {
        let home = home_of(transcript)?.to_owned();
        // Joined to its option, no value can be taken for another option.
        let words = ["codex", "queue", &format!("--thread={session}"), &format!("--message={text}")];
        Some(Command { words: words.map(str::to_owned).into(), home: ("CODEX_HOME", home) })
    }

    fn hook_output(&self, payload: &Value, errand: Errand) -> Option<Value> {
        let Errand::Message(text) = errand else { return None };
        let event = str_field(payload, "hook_event_name");
        let output = json!({"hookEventName": event, "additionalContext": remote::interjection(text)});
        (event == "PostToolUse" && !is_of_subagent(payload)).then(|| json!({"hookSpecificOutput": output}))
    }

    fn composer(&self, screen: &Screen) -> Option<Composer> {
        // A dialog's choices have the same marker, but it hides the cursor.
        screen.composer(&MARKERS, &PLACEHOLDERS).filter(|_| screen.shows_cursor)
    }

    /// `/new` and `/resume` fire no hook before the next prompt. It is typed to only after an interruption, so that
    /// must be the last that it shows of a conversation.
    fn may_show_session(&self, screen: &Screen) -> bool {
        let above = &screen.rows[..screen.composer_row(&MARKERS).unwrap_or_default()];
        let mut since_prompt =
            above.iter().rev().take_while(|row| !row.starts_with('›') && !row.contains(">_ "));
        since_prompt.any(|row| row.starts_with(INTERRUPTED))
    }
}

/// A rollout is `HOME/sessions/YEAR/MONTH/DAY/FILE`.
pub(super) fn home_of(transcript: &Path) -> Option<&Path> {
    transcript.ancestors().nth(5)
}
