//! The traits that an agent program implements. Only [`Program`] is required, and each of the others is a
//! capability that a program may have.

use std::path::{Path, PathBuf};

use autopilot_protocol::Timestamp;
use autopilot_protocol::action::ToolAction;
use autopilot_protocol::agent::AgentUpdate;
use autopilot_protocol::approval::Verdict;
use autopilot_protocol::recording::Masking;
use serde::Deserialize;
use serde_json::{Map, Value};

pub use crate::environment::Environment;
use crate::schema::{PlanEntry, ToolCall};

/// A coding agent, such as Claude Code.
pub trait Program: Sync {
    /// A short lower-case name. It is stored and appears in routes, so it never changes.
    fn name(&self) -> &'static str;

    /// The name that its makers use.
    fn title(&self) -> &'static str;

    /// The executable and the arguments that start it as an ACP agent.
    fn command(&self) -> &'static [&'static str];

    /// How to install the executable, to follow the words "Install it with".
    fn install_hint(&self) -> Option<&'static str> {
        None
    }

    /// What to type in a terminal to sign in.
    fn sign_in_hint(&self) -> Option<&'static str> {
        None
    }

    /// Names, in lower case, of folders whose files can make it run anything. No rule allows a call that
    /// reaches into one.
    fn protected_folders(&self) -> &'static [&'static str] {
        &[]
    }

    /// What it needs of its own files in a sandbox. It gets no others, and nothing else that it writes is kept.
    fn sandbox_files(&self, _environment: &Environment) -> Vec<OwnFile> {
        Vec::new()
    }

    fn dialect(&self) -> &'static dyn Dialect {
        &PlainAcp
    }

    fn hooks(&self) -> Option<&'static dyn Hooks> {
        None
    }

    fn history(&self) -> Option<&'static dyn History> {
        None
    }
}

/// A file or a folder of a program's own.
#[derive(Clone, Debug)]
pub struct OwnFile {
    pub path: PathBuf,
    pub role: FileRole,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FileRole {
    /// It may name something to run, which would also run outside. So it is only read.
    Settings,
    /// A folder that is written, and made if it is missing.
    Sessions,
    /// A file that is written, if it is there.
    SignIn,
    /// A folder among the sessions that holds programs. The sandbox gets an empty one.
    Programs,
}

impl OwnFile {
    /// Each of `names` in `folder`.
    pub(crate) fn all_in(folder: Option<PathBuf>, names: &[(&str, FileRole)]) -> Vec<Self> {
        let files = |folder: PathBuf| {
            names.iter().map(|&(name, role)| Self { path: folder.join(name), role }).collect()
        };
        folder.map(files).unwrap_or_default()
    }
}

/// A program of which Autopilot knows only how to start it.
pub(crate) struct AcpOnly {
    pub name: &'static str,
    pub title: &'static str,
    pub command: &'static [&'static str],
}

impl Program for AcpOnly {
    fn name(&self) -> &'static str {
        self.name
    }

    fn title(&self) -> &'static str {
        self.title
    }

    fn command(&self) -> &'static [&'static str] {
        self.command
    }
}

/// How a program uses the parts of ACP that the protocol leaves open.
pub trait Dialect: Sync {
    /// Whether `call` carries this program's extensions, which identifies it whatever it calls itself.
    fn recognizes(&self, _call: &ToolCall) -> bool {
        false
    }

    /// Whether the agent that introduced itself as `reported`, often the name of a package, speaks it.
    fn is_spoken_by(&self, _reported: &str) -> bool {
        false
    }

    /// What a call to `tool` does. Where a call names no tool, `tool` is its ACP kind, such as `execute`.
    fn action(&self, tool: &str, input: &Value) -> ToolAction {
        ToolAction::infer(tool, input)
    }

    /// What this update of a call says in the program's own fields.
    fn extensions(&self, _call: &ToolCall) -> CallExtensions {
        CallExtensions::default()
    }

    /// Rewrites an update of a call so that its `raw_input` has the usual names, such as `command` and
    /// `file_path`, wherever the program put those facts. The update has the call's `kind`.
    fn normalize(&self, _call: &mut ToolCall) {}

    /// Whether the diffs in this update are fragments of a file rather than the whole file.
    fn has_partial_diffs(&self, _call: &ToolCall) -> bool {
        false
    }

    /// Whether its requests hold only some of a call's arguments, with the rest in an update that may come later.
    fn asks_in_part(&self) -> bool {
        false
    }

    /// Whether a command that it has started goes on when its turn is stopped.
    fn leaves_commands_running(&self) -> bool {
        false
    }

    /// Whether it may say that an edit failed which it has made.
    fn misreports_edits(&self) -> bool {
        false
    }

    /// The plan that a completed call with these arguments has set, for a program that sends none.
    fn plan(&self, _input: &Value) -> Option<Vec<PlanEntry>> {
        None
    }

    /// The id of a new mode, if `text` only announces one.
    fn mode_in<'a>(&self, _text: &'a str) -> Option<&'a str> {
        None
    }

    /// What it never reports and the user would expect to see, as a sentence.
    fn caveat(&self) -> Option<&'static str> {
        None
    }

    /// The same for what only its session files hold, which a hub cannot read through a tunnel.
    fn remote_caveat(&self) -> Option<&'static str> {
        None
    }

    /// Whether it says when a call starts. If not, a call runs as soon as its arguments are known.
    fn reports_call_start(&self) -> bool {
        true
    }
}

/// The dialect of a program that adds nothing to ACP.
pub struct PlainAcp;

impl Dialect for PlainAcp {}

/// Facts about a call for which ACP has no field.
#[derive(Debug, Default)]
pub struct CallExtensions {
    pub tool: Option<String>,
    /// The id of the call whose subagent made this one.
    pub parent: Option<String>,
    /// Whether a failure is really a refusal by the agent's own settings.
    pub was_denied: bool,
    pub exit_code: Option<i32>,
    /// More of its command's output.
    pub more_output: Option<String>,
}

/// How a session that the user started in a terminal reports to `autopilot hook`.
pub trait Hooks: Sync {
    #[cfg(not(target_arch = "wasm32"))]
    fn installer(&self) -> &'static dyn crate::install::Installer;

    #[cfg(not(target_arch = "wasm32"))]
    fn remote(&self) -> &'static dyn crate::remote::Remote;

    /// What the `environment` of a hook's own process says about the agent that runs it.
    fn caller(&self, _environment: &Environment) -> Caller {
        Caller::default()
    }

    /// What `payload` is about, unless it is not one of this program's.
    fn event<'a>(&self, payload: &'a Value) -> Option<HookEvent<'a>>;

    /// Whether `payload` has a mark of this program's. Several programs' payloads are otherwise alike.
    fn recognizes(&self, _payload: &Value) -> bool {
        false
    }

    /// A decoder that goes on from what [`SessionDecoder::save`] gave. A new session has saved nothing.
    fn decoder(&self, saved: &Map<String, Value>) -> Box<dyn SessionDecoder>;

    /// What the hook prints to give `verdict` on the request in `payload`.
    fn answer(&self, _payload: &Value, _verdict: &Verdict) -> Option<Value> {
        None
    }

    /// Whether its replies are only in its transcript. That is then read up to each hook before the hook is
    /// decoded, so that a reply comes before the call that it introduces.
    fn transcript_leads(&self) -> bool {
        false
    }

    /// When a line of a transcript that leads was written.
    fn written_at(&self, _line: &Value) -> Option<Timestamp> {
        None
    }

    /// A folder that holds, at any depth, further transcripts that belong to the session of this one.
    fn subagent_folder(&self, _transcript: &Path) -> Option<PathBuf> {
        None
    }

    /// A JSON file in which the running program keeps its status.
    fn status_file(&self, _transcript: &Path, _process_id: i32) -> Option<PathBuf> {
        None
    }

    /// Since when the program has been at its prompt, by the content of its [`Self::status_file`].
    fn idle_since(&self, _status: &Value) -> Option<Timestamp> {
        None
    }
}

/// The agent process that runs a hook.
#[derive(Clone, Copy, Debug, Default)]
pub struct Caller {
    pub process: CallerProcess,
    /// Whether it has a terminal, in which it can show a request while the hook waits.
    pub is_interactive: bool,
}

#[derive(Clone, Copy, Debug, Default)]
pub enum CallerProcess {
    #[default]
    Unknown,
    Id(i32),
    /// The process that started the hook.
    Parent,
}

/// What the hub must know about a payload in order to route it.
#[derive(Clone, Copy, Debug)]
pub struct HookEvent<'a> {
    /// The program's id for the session.
    pub session: &'a str,
    pub kind: HookEventKind,
    /// The session's working directory.
    pub folder: Option<&'a str>,
    pub transcript: Option<&'a str>,
    /// Whether the session goes on from an earlier one, whose tokens are already in its transcript.
    pub is_resumed: bool,
    pub at: Option<Timestamp>,
}

impl<'a> HookEvent<'a> {
    /// Reads the fields that several programs name as Claude Code does. It gives nothing if no session is named.
    pub(crate) fn from_common_fields(payload: &'a Value, kind: HookEventKind) -> Option<Self> {
        Some(Self {
            session: payload["session_id"].as_str().filter(|id| !id.is_empty())?,
            kind,
            folder: payload["cwd"].as_str(),
            transcript: payload["transcript_path"].as_str(),
            is_resumed: payload["source"] == "resume" || payload["source"] == "fork",
            at: Timestamp::deserialize(&payload["timestamp"]).ok(),
        })
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum HookEventKind {
    SessionStart,
    Prompt,
    /// The hook may wait for an answer.
    Request {
        /// Whether the terminal shows its own dialog only after the hook has returned.
        blocks_dialog: bool,
    },
    /// A call is about to run. The hook waits only to hear whether a rule denies it.
    Screening,
    TurnEnd,
    SessionEnd,
    Other,
}

/// Decodes one terminal session.
pub trait SessionDecoder: Send {
    /// A request can be answered through its hook only if it is given an `approval_id`.
    fn on_hook(&mut self, payload: &Value, approval_id: Option<&str>) -> Vec<AgentUpdate>;

    /// For a decoder that masks text itself in order to keep it in its state. With masking off, it is never saved.
    fn set_masking(&mut self, _masking: Masking) {}

    /// What a new line of the session's transcript adds to what its hooks have said.
    fn on_transcript(&mut self, _line: &Value, _starts: Starts) -> Vec<AgentUpdate> {
        Vec::new()
    }

    /// The request with this id was answered through its hook, so the terminal does not ask.
    fn on_answer(&mut self, _approval_id: &str) {}

    /// Whether a turn is under way with no call open, so that only the model is waited for.
    fn awaits_model(&self) -> bool {
        false
    }

    /// Whether a hook may now be a subagent's, for a program whose payloads do not say so.
    fn may_hear_subagent(&self) -> bool {
        false
    }

    /// The program went back to its prompt, and no hook said so.
    fn on_interrupt(&mut self) -> Vec<AgentUpdate> {
        Vec::new()
    }

    /// Some payloads were lost, so any call that is open may have ended.
    fn on_gap(&mut self) -> Vec<AgentUpdate> {
        Vec::new()
    }

    /// The program's process is gone.
    fn on_exit(&mut self) -> Vec<AgentUpdate> {
        vec![AgentUpdate::Ended]
    }

    /// The state to store until the next event. It must hold nothing unredacted, and later releases must
    /// read it.
    fn save(&self) -> Map<String, Value>;
}

/// The times before which a transcript's lines are about something that is over.
#[derive(Clone, Copy, Debug)]
pub struct Starts {
    /// Earlier lines are from before a resume.
    pub session: Timestamp,
    pub turn: Timestamp,
}

/// The records that a program keeps of its sessions, each read as JSON Lines.
pub trait History: Sync {
    fn location(&self, environment: &Environment) -> Option<HistoryLocation>;

    /// The id of the session in `file`, unless that is not a transcript.
    fn session_id<'a>(&self, _file: &'a Path) -> Option<&'a str> {
        None
    }

    /// Whose transcript `file` is, if it is one. The path starts within the folder of the [`Self::location`].
    fn identify(&self, _file: &Path, _first_line: &dyn Fn() -> Value) -> Option<SessionRef> {
        None
    }

    /// A file whose text is the working directory, for a program whose transcripts do not name that.
    fn folder_file(&self, _transcript: &Path) -> Option<PathBuf> {
        None
    }

    /// Whether `line` shows that a file is one of this program's transcripts.
    fn recognizes(&self, line: &Value) -> bool;

    /// The lines that stand for `document`, if that is a whole session of this program's.
    fn split(&self, _document: &mut Value) -> Option<Vec<Value>> {
        None
    }

    fn decoder(&self) -> Box<dyn TranscriptDecoder>;
}

/// A session of the user's, or of a subagent.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SessionRef {
    /// The id that its hooks give, and by which it is resumed.
    pub id: String,
    /// The session that started it, if it is a subagent's.
    pub parent: Option<String>,
}

#[derive(Clone, Debug)]
pub enum HistoryLocation {
    /// A file for each session.
    Files {
        folder: PathBuf,
        /// The number of folders between `folder` and each file.
        depth: usize,
        /// Where the program moves the sessions that the user puts away.
        archive: Option<PathBuf>,
    },
    /// An SQLite database.
    Database {
        file: PathBuf,
        /// Selects the id, title, folder and time of last change in milliseconds of each session, latest first.
        sessions: &'static str,
        /// Selects the id, the parent's id, the times of creation and of the last change, and the size in bytes, of
        /// the session `?1` and its subagents, or of all if that is null.
        inventory: &'static str,
        /// Selects the lines of the session whose id is `?1`.
        lines: &'static str,
    },
}

/// Decodes one transcript from its start.
pub trait TranscriptDecoder: Send {
    /// It gives nothing for a line that is malformed, or of a type that it does not know.
    fn on_line<'a>(&mut self, line: &'a Value) -> Option<TranscriptLine<'a>>;

    /// Whether a turn that it says has finished may go on after all. It then begins again with no prompt.
    fn guesses_turn_ends(&self) -> bool {
        false
    }

    /// What a subagent was asked to do, for a program that does not give that as a prompt.
    fn assignment(&self) -> Option<&str> {
        None
    }
}

#[derive(Debug, Default)]
pub struct TranscriptLine<'a> {
    pub session: Option<&'a str>,
    /// The session's working directory.
    pub folder: Option<&'a str>,
    pub at: Option<Timestamp>,
    pub updates: Vec<AgentUpdate>,
}
