//! What the hub remembers of a terminal session between its events.

use std::fs;
use std::time::Duration;

use autopilot_agents::program::{HookEventKind, Hooks, SessionDecoder, Starts};
use autopilot_agents::programs;
use autopilot_agents::remote::STOPPED;
use autopilot_hub_core::terminals::{Decoded, Past, Presence};
use autopilot_protocol::Timestamp;
use autopilot_protocol::agent::{AgentUpdate, TurnEvent};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use super::envelope::{Envelope, Identified};
use super::gaps::LostPayload;
use super::place::Place;
use super::process::Process;
use super::tail::Tails;

/// A turn that ends by itself has said so by then.
const STOP_HOOK_GRACE: Duration = Duration::from_secs(2);
pub(super) const EVENTS_LOST: &str =
    "Some events of this session were lost, as the spool or the disk was full. Its transcript has them.";

#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Terminal {
    /// The name of the agent program, unless that is the default one.
    #[serde(skip_serializing_if = "Option::is_none")]
    program: Option<String>,
    pub(super) process: Option<Process>,
    pub(super) place: Option<Place>,
    /// Whether the pane of `place` was last found to be its own.
    pub(super) is_in_tmux: bool,
    /// Whether it has been told from here to stop this turn.
    pub(super) was_told_to_stop: bool,
    /// Whether a hook has stopped it since its last prompt. The calls of a batch each have a hook of their own.
    pub(super) is_halted: bool,
    /// Whether a person cut its last turn short.
    pub(super) was_interrupted: bool,
    pub(super) tails: Tails,
    has_ended: bool,
    /// Earlier lines of the transcript are from before a resume, and were another agent's to count.
    began_at: Timestamp,
    /// Earlier lines are about a turn that is over.
    pub(super) prompted_at: Timestamp,
    /// What the program's decoder saved.
    decoder: Option<Map<String, Value>>,
    /// Release 0.1.0 stored the decoder's fields beside these.
    #[serde(flatten)]
    inline_decoder: Map<String, Value>,
}

/// What a session has done that fired no hook.
pub(super) struct Observation {
    tails: Tails,
    lines: Vec<Value>,
    /// When it went back to its prompt. Esc before the first word leaves no other trace.
    idle_since: Option<Timestamp>,
    has_died: bool,
}

impl Observation {
    /// Whether the transcripts have more than was read.
    pub(super) fn is_behind(&self) -> bool {
        self.tails.is_behind
    }
}

impl Terminal {
    /// The state after a payload, and what the payload says.
    /// A request is offered only if the hook `can_answer`.
    pub(crate) fn on_hook(
        past: Past<Self>,
        envelope: &Envelope,
        Identified { hooks, event, .. }: Identified,
        at: Timestamp,
        can_answer: bool,
    ) -> Decoded<Self> {
        let mut terminal = Self::after(past, envelope, event.is_resumed, at);
        match event.kind {
            HookEventKind::SessionStart | HookEventKind::Prompt => {
                terminal.has_ended = false;
                terminal.is_halted = false;
                terminal.prompted_at = at;
            }
            HookEventKind::SessionEnd => terminal.has_ended = true,
            _ => {}
        }
        // What it did elsewhere in between was another agent's to report.
        if event.is_resumed && hooks.transcript_leads() {
            terminal.began_at = at;
        }
        terminal.process = envelope.process;
        terminal.place.clone_from(&envelope.place);
        if let Some(path) = event.transcript {
            terminal.tails.transcript = Some(path.into());
        }
        let mut updates = if envelope.follows_gap { terminal.on_gap(EVENTS_LOST) } else { Vec::new() };
        let mut decoder = terminal.load(hooks);
        if hooks.transcript_leads() {
            for line in terminal.tails.read(hooks, Some(event.at.unwrap_or(at))) {
                updates.extend(decoder.on_transcript(&line, terminal.starts()));
            }
            updates.extend(terminal.tails.take_notice());
        }
        updates.extend(decoder.on_hook(&envelope.payload, can_answer.then_some(&envelope.id)));
        terminal.save(decoder.as_ref());
        if terminal.is_halted {
            // It is only another call of the turn that was stopped.
            updates.retain(|update| *update != AgentUpdate::Turn(TurnEvent::Began));
        }
        terminal.follow_turns(&mut updates);
        Decoded { presence: terminal.presence(), state: terminal, updates }
    }

    /// The same for a payload of which only the envelope is left.
    pub(super) fn on_lost_hook(
        past: Past<Self>,
        envelope: &Envelope<LostPayload>,
        at: Timestamp,
    ) -> Decoded<Self> {
        let mut terminal = Self::after(past, envelope, false, at);
        let updates = terminal.on_gap(EVENTS_LOST);
        Decoded { presence: terminal.presence(), state: terminal, updates }
    }

    fn after<Payload>(
        past: Past<Self>,
        envelope: &Envelope<Payload>,
        is_resumed: bool,
        at: Timestamp,
    ) -> Self {
        let began_at = match past {
            Past::Stored(terminal) => return terminal,
            Past::Nothing if !is_resumed => Timestamp::default(),
            Past::Nothing | Past::Elsewhere => at,
        };
        Self {
            program: envelope.program.clone(),
            process: envelope.process,
            began_at,
            prompted_at: at,
            ..Self::default()
        }
    }

    /// Payloads are missing here, which the thread is told with `notice`.
    pub(super) fn on_gap(&mut self, notice: &str) -> Vec<AgentUpdate> {
        // One of them may have been a prompt.
        self.is_halted = false;
        let Some(hooks) = self.hooks() else { return Vec::new() };
        let mut decoder = self.load(hooks);
        let mut updates = decoder.on_gap();
        self.save(decoder.as_ref());
        updates.push(AgentUpdate::Notice(notice.to_owned()));
        updates
    }

    pub(super) fn on_answer(&mut self, approval_id: &str) {
        let Some(hooks) = self.hooks() else { return };
        let mut decoder = self.load(hooks);
        decoder.on_answer(approval_id);
        self.save(decoder.as_ref());
    }

    /// A hook's output has stopped the turn, which no later hook says.
    pub(super) fn on_stop(&mut self) -> Vec<AgentUpdate> {
        self.was_told_to_stop = true;
        let Some(hooks) = self.hooks() else { return Vec::new() };
        let mut decoder = self.load(hooks);
        let mut updates = decoder.on_interrupt();
        self.save(decoder.as_ref());
        if std::mem::replace(&mut self.is_halted, true) {
            updates.retain(|update| *update != AgentUpdate::CutShort);
        }
        self.follow_turns(&mut updates);
        updates
    }

    pub(super) fn may_hear_subagent(&self) -> bool {
        self.hooks().is_some_and(|hooks| self.load(hooks).may_hear_subagent())
    }

    /// Notes how the last turn ended. A decoder takes a stop from here for one in the terminal.
    fn follow_turns(&mut self, updates: &mut [AgentUpdate]) {
        for update in updates {
            match update {
                AgentUpdate::Turn(TurnEvent::Began | TurnEvent::Ready) => {
                    (self.was_told_to_stop, self.was_interrupted) = (false, false);
                }
                AgentUpdate::CutShort => {
                    self.was_interrupted = true;
                    if self.was_told_to_stop {
                        *update = AgentUpdate::Notice(STOPPED.to_owned());
                    }
                }
                _ => {}
            }
        }
    }

    fn starts(&self) -> Starts {
        Starts { session: self.began_at, turn: self.prompted_at }
    }

    fn presence(&self) -> Presence {
        match self.process {
            _ if self.has_ended => Presence::Ended,
            Some(_) => Presence::Running,
            None => Presence::Unknown,
        }
    }

    /// Looks at the session's process and files, which blocks. It gives nothing if nothing has changed.
    pub(super) fn observe(&self) -> Option<Observation> {
        let hooks = self.hooks()?;
        let idle_since = self.idle_since(hooks);
        let has_died = !self.has_ended && self.process.is_some_and(|process| !process.is_running());
        let mut tails = self.tails.clone();
        let lines = tails.read(hooks, None);
        let has_changed = has_died || idle_since.is_some() || tails != self.tails;
        has_changed.then_some(Observation { tails, lines, idle_since, has_died })
    }

    pub(super) fn on_observation(&mut self, observation: Observation) -> Vec<AgentUpdate> {
        let Some(hooks) = self.hooks() else { return Vec::new() };
        let mut decoder = self.load(hooks);
        let mut updates = Vec::new();
        for line in &observation.lines {
            updates.extend(decoder.on_transcript(line, self.starts()));
        }
        if observation.idle_since.is_some_and(|since| self.is_abandoned(decoder.as_ref(), since)) {
            updates.extend(decoder.on_interrupt());
        }
        if observation.has_died {
            self.has_ended = true;
            updates.push(AgentUpdate::Notice("Its process ended without a word.".to_owned()));
            updates.extend(decoder.on_exit());
        }
        self.tails = observation.tails;
        updates.extend(self.tails.take_notice());
        self.save(decoder.as_ref());
        self.follow_turns(&mut updates);
        updates
    }

    fn load(&self, hooks: &dyn Hooks) -> Box<dyn SessionDecoder> {
        hooks.decoder(self.decoder.as_ref().unwrap_or(&self.inline_decoder))
    }

    fn save(&mut self, decoder: &dyn SessionDecoder) {
        self.decoder = Some(decoder.save());
        self.inline_decoder.clear();
    }

    /// A later release may have stored a program that this one does not know.
    pub(super) fn hooks(&self) -> Option<&'static dyn Hooks> {
        programs::find_or_default(self.program.as_deref())?.hooks()
    }

    /// Since when the program has stood at its prompt, if it left a turn open to go there.
    fn idle_since(&self, hooks: &dyn Hooks) -> Option<Timestamp> {
        let decoder = Some(self.load(hooks)).filter(|decoder| decoder.awaits_model())?;
        let file = hooks.status_file(self.tails.transcript.as_ref()?, self.process?.id())?;
        let since = hooks.idle_since(&serde_json::from_slice(&fs::read(file).ok()?).ok()?)?;
        let is_overdue = Timestamp::now().since(since) > STOP_HOOK_GRACE;
        (is_overdue && self.is_abandoned(decoder.as_ref(), since)).then_some(since)
    }

    fn is_abandoned(&self, decoder: &dyn SessionDecoder, idle_since: Timestamp) -> bool {
        decoder.awaits_model() && idle_since > self.prompted_at
    }
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::{AgentUpdate, Envelope, Past, Terminal, Timestamp};

    fn envelope(program: Option<&str>, payload: &Value) -> Envelope {
        let fields = json!({
            "version": 1, "id": "e", "at": Timestamp(1), "program": program, "is_interactive": true,
            "payload": payload,
        });
        serde_json::from_value(fields).unwrap()
    }

    #[test]
    fn a_released_state_loses_nothing() {
        let call = json!({"id": "toolu_1", "by": null, "likeness": u64::MAX});
        let released = json!({
            "hooks": {
                "is_working": true, "has_folder": true, "calls": {"open": [call]},
                "message": ["m", "Hel"], "plan": [["Test", "pending"]],
            },
            "transcript": {"counted": [["reply", 7, 3]]},
        });
        let stored = serde_json::from_str(&released.to_string()).unwrap();
        let envelope = envelope(None, &json!({"session_id": "s", "hook_event_name": "Notification"}));
        let identified = envelope.identify().unwrap();
        let decoded = Terminal::on_hook(Past::Stored(stored), &envelope, identified, Timestamp(1), false);

        assert_eq!(decoded.updates, Vec::<AgentUpdate>::new());
        let saved = json!(decoded.state);
        assert_eq!(saved.get("hooks"), None);
        let hooks = &saved["decoder"]["hooks"];
        assert_eq!(hooks["calls"]["open"][0]["likeness"], u64::MAX);
        assert_eq!(hooks["message"], json!({"id": "m", "text": "Hel"}));
        assert_eq!(hooks["plan"], json!([{"subject": "Test", "status": "pending"}]));
        let counted = &saved["decoder"]["transcript"]["counted"];
        assert_eq!(*counted, json!([{"id": "reply", "read": 7, "written": 3}]));
    }

    #[test]
    fn a_stop_by_a_hook_holds_until_the_next_prompt_and_is_told_once() {
        let hook = |past, event: &str| {
            let envelope = envelope(None, &json!({"session_id": "s", "hook_event_name": event}));
            Terminal::on_hook(past, &envelope, envelope.identify().unwrap(), Timestamp(1), false)
        };
        let stopped = AgentUpdate::Notice(super::STOPPED.to_owned());
        let mut terminal = hook(Past::Nothing, "PreToolUse").state;
        assert!(terminal.on_stop().contains(&stopped));

        let mut second = hook(Past::Stored(terminal), "PreToolUse");
        assert!(second.state.is_halted);
        assert!(!second.updates.contains(&AgentUpdate::Turn(super::TurnEvent::Began)));
        assert!(!second.state.on_stop().contains(&stopped));
        assert!(!hook(Past::Stored(second.state), "UserPromptSubmit").state.is_halted);
    }

    #[test]
    fn a_payload_of_an_unknown_program_is_not_taken_for_the_default_ones() {
        let payload = json!({"session_id": "s", "hook_event_name": "Stop"});
        assert!(envelope(None, &payload).identify().is_some());
        assert!(envelope(Some("unheard-of"), &payload).identify().is_none());
    }
}
