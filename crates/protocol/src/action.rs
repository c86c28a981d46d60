//! What a tool call does, in terms that hold for every agent.
//!
//! A [`ToolAction`] copies no text. It says which of the call's own arguments is the command, which are
//! paths, and so on. So it adds a few dozen bytes to a call of any size, it is masked when the arguments
//! are, and nothing can be read through it that the call was not given.

mod infer;
pub mod names;

use std::borrow::Cow;

use autopilot_text::redact::redact;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::arguments::{DESCRIPTION, readable, shorten, shorten_all};

/// The most arguments that one action may refer to.
const ARGUMENT_LIMIT: usize = 32;
/// The most bytes in a reference to one.
const NAME_LIMIT: usize = 128;

/// The sort of work that a tool does.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum ToolKind {
    /// Reads the files that it names, and does nothing else.
    Read,
    /// Changes the files that it names, and does nothing else.
    Edit,
    /// Runs a command in a shell.
    Run,
    Search,
    /// Gets something from the network.
    Fetch,
    /// Starts a subagent.
    Delegate,
    /// Asks the user a question.
    Ask,
    /// Proposes a plan or keeps a to-do list.
    Plan,
    /// Anything else, which includes the kinds of a later release.
    #[default]
    #[serde(other)]
    Other,
}

/// What a tool works on, where a card can show more than its [`ToolKind`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Topic {
    Checks,
    Commits,
    Contributors,
    Email,
    FileTree,
    Health,
    Http,
    Issues,
    Location,
    Notes,
    PullRequests,
    Readme,
    Repository,
    Time,
    Web,
    /// A topic of a later release.
    #[serde(other)]
    Unknown,
}

/// Refers to one of a call's arguments by name. A nested one is written as `questions/0/question`.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(transparent)]
pub struct Argument(Cow<'static, str>);

impl Argument {
    /// The first of `names` that is a string in `input`.
    pub fn first(input: &Value, names: &[&'static str]) -> Option<Self> {
        names.iter().map(|name| Self(Cow::Borrowed(name))).find(|argument| argument.text(input).is_some())
    }

    /// Those of `names` that `input` has, whatever their type.
    pub fn all(input: &Value, names: &[&'static str]) -> Vec<Self> {
        let arguments = names.iter().map(|name| Self(Cow::Borrowed(name)));
        arguments.filter(|argument| argument.value(input).is_some()).collect()
    }

    fn value<'a>(&self, input: &'a Value) -> Option<&'a Value> {
        if let Value::Object(arguments) = input
            && !self.0.as_bytes().contains(&b'/')
        {
            return arguments.get(&*self.0);
        }
        self.0.split('/').try_fold(input, |value, step| match value {
            Value::Array(items) => items.get(step.parse::<usize>().ok()?),
            _ => value.get(step),
        })
    }

    fn text<'a>(&self, input: &'a Value) -> Option<&'a str> {
        self.value(input)?.as_str()
    }

    /// Whether it refers to the top-level argument `name`.
    fn is(&self, name: &str) -> bool {
        self.0 == name && !name.contains('/')
    }
}

/// What a call does, and the part that each of its arguments plays. Read it through an [`Invocation`].
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct ToolAction {
    pub kind: ToolKind,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub topic: Option<Topic>,
    /// The argument that best says in one line what the call does.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub subject: Option<Argument>,
    /// A command line. It is a shell's only where the kind is [`ToolKind::Run`].
    #[serde(skip_serializing_if = "Option::is_none")]
    pub command: Option<Argument>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub paths: Vec<Argument>,
    /// The file whose content the result may be, which tells the language to colour it in.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub source_file: Option<Argument>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub url: Option<Argument>,
    /// A plan in Markdown, which only a person may approve.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub plan: Option<Argument>,
    /// Scripts and patches, whose effect no rule can tell.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub code: Vec<Argument>,
    /// Arguments that give a command no more power, such as a description or a time-out.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub harmless: Vec<Argument>,
}

impl ToolAction {
    /// Whether it is small and holds no secret, as any action that an agent's module makes is.
    pub fn is_storable(&self) -> bool {
        let single = [&self.subject, &self.command, &self.source_file, &self.url, &self.plan];
        let mut arguments =
            single.into_iter().flatten().chain(&self.paths).chain(&self.code).chain(&self.harmless);
        arguments.clone().count() <= ARGUMENT_LIMIT
            && arguments.all(|Argument(name)| match name {
                // It was written in this program's source.
                Cow::Borrowed(_) => true,
                Cow::Owned(name) => name.len() <= NAME_LIMIT && redact(name) == *name,
            })
    }
}

/// The part that an argument plays in a request's card.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ArgumentRole {
    Command,
    Plan,
    /// Words about the call, which need no label.
    Description,
    Other,
}

/// A call's action together with the arguments that it refers to.
#[derive(Clone, Debug)]
pub struct Invocation<'a> {
    action: Cow<'a, ToolAction>,
    input: &'a Value,
}

impl<'a> Invocation<'a> {
    /// Where the call came with no `action`, one is inferred from the name of its `tool`.
    pub fn new(tool: &str, action: Option<&'a ToolAction>, input: &'a Value) -> Self {
        let action = action.map_or_else(|| Cow::Owned(ToolAction::infer(tool, input)), Cow::Borrowed);
        Self { action, input }
    }

    pub fn from_action(action: ToolAction, input: &'a Value) -> Self {
        Self { action: Cow::Owned(action), input }
    }

    pub fn kind(&self) -> ToolKind {
        self.action.kind
    }

    pub fn topic(&self) -> Option<Topic> {
        self.action.topic
    }

    /// All the arguments, as the agent gave them.
    pub fn input(&self) -> &'a Value {
        self.input
    }

    /// The command that it runs in a shell.
    pub fn command(&self) -> Option<&'a str> {
        self.text(self.action.command.as_ref()).filter(|_| self.kind() == ToolKind::Run)
    }

    /// The files that it names.
    pub fn paths(&self) -> impl Iterator<Item = &'a str> {
        self.action.paths.iter().filter_map(|path| path.text(self.input))
    }

    /// The files that it names, if it changes them.
    pub fn edited_paths(&self) -> impl Iterator<Item = &'a str> {
        self.paths().filter(|_| self.kind() == ToolKind::Edit)
    }

    pub fn source_file(&self) -> Option<&'a str> {
        self.text(self.action.source_file.as_ref())
    }

    pub fn url(&self) -> Option<&'a str> {
        self.text(self.action.url.as_ref())
    }

    pub fn is_plan(&self) -> bool {
        self.action.plan.is_some()
    }

    /// Whether it is given a command, a script or a patch.
    pub fn has_code(&self) -> bool {
        self.action.command.is_some() || !self.action.code.is_empty()
    }

    /// Whether an argument beside the command could change what that may do, as one that leaves a sandbox does.
    pub fn has_command_options(&self) -> bool {
        let Some(arguments) = self.input.as_object() else { return true };
        arguments.iter().any(|(name, value)| {
            let mut known = self.action.command.iter().chain(&self.action.harmless);
            *value != false && !known.any(|argument| argument.is(name))
        })
    }

    /// The part of the top-level argument `name`.
    pub fn role(&self, name: &str) -> ArgumentRole {
        let is_named = |argument: &Option<Argument>| argument.as_ref().is_some_and(|known| known.is(name));
        if is_named(&self.action.command) {
            ArgumentRole::Command
        } else if is_named(&self.action.plan) {
            ArgumentRole::Plan
        } else if name == DESCRIPTION {
            ArgumentRole::Description
        } else {
            ArgumentRole::Other
        }
    }

    /// The arguments in a few words, on one line.
    pub fn preview(&self) -> String {
        self.text(self.action.subject.as_ref()).map_or_else(|| shorten_all(self.input), shorten)
    }

    fn text(&self, argument: Option<&Argument>) -> Option<&'a str> {
        argument?.text(self.input)
    }
}

/// What came of a call. A field is absent wherever the agent did not say.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct ToolOutput<'a> {
    pub result: Option<&'a Value>,
    /// Why the call failed, was denied or was cancelled.
    pub error: Option<&'a str>,
    pub error_details: Option<&'a Value>,
    pub exit_code: Option<i32>,
}

impl ToolOutput<'_> {
    /// The result as text for people.
    pub fn text(&self) -> Option<String> {
        self.result.map(readable)
    }
}
