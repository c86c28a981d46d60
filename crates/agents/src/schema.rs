//! The parts of the Agent Client Protocol, version 1, that Autopilot reads.
//!
//! Agents bend the protocol, so a field that is missing or of the wrong type reads as its default and spoils
//! nothing around it.

mod error;

use std::collections::BTreeMap;
use std::ops::Deref;

use autopilot_protocol::session::{ContextUse, Mode};
use autopilot_protocol::usage::Tokens;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Deserializer};
use serde_json::{Value, json};

/// The names of the methods.
pub mod method {
    pub const INITIALIZE: &str = "initialize";
    pub const AUTHENTICATE: &str = "authenticate";
    pub const LIST_SESSIONS: &str = "session/list";
    pub const SET_MODEL: &str = "session/set_model";
    pub const SET_OPTION: &str = "session/set_config_option";
    pub const NEW_SESSION: &str = "session/new";
    pub const LOAD_SESSION: &str = "session/load";
    pub const RESUME_SESSION: &str = "session/resume";
    pub const FORK_SESSION: &str = "session/fork";
    pub const CLOSE_SESSION: &str = "session/close";
    pub const PROMPT: &str = "session/prompt";
    pub const SET_MODE: &str = "session/set_mode";
    pub const CANCEL: &str = "session/cancel";
    pub const UPDATE: &str = "session/update";
    pub const REQUEST_PERMISSION: &str = "session/request_permission";
    pub const ELICIT: &str = "elicitation/create";
    pub const CANCEL_REQUEST: &str = "$/cancel_request";
    /// An extension that adds words to a turn that is under way.
    pub const STEER: &str = "_session/steering";
}

/// One JSON-RPC message. The two sides' ids overlap, so only a method tells a request from a response.
#[derive(Clone, Copy, Debug)]
pub enum Message<'a> {
    /// A request or, if `id` is null, a notification.
    Request {
        id: &'a Value,
        method: &'a str,
        params: &'a Value,
    },
    Response {
        id: &'a Value,
        outcome: Result<&'a Value, &'a Value>,
    },
}

impl<'a> Message<'a> {
    pub fn parse(message: &'a Value) -> Self {
        let id = &message["id"];
        match message["method"].as_str() {
            Some(method) => Self::Request { id, method, params: &message["params"] },
            None => Self::Response { id, outcome: message.get("result").ok_or(&message["error"]) },
        }
    }
}

/// Reads one of this module's types. A value that does not fit it gives the default.
pub fn read<T: DeserializeOwned + Default>(value: &Value) -> T {
    T::deserialize(value).unwrap_or_default()
}

/// Going on after an error is sound because [`read`] works on a tree, in which each field stands alone.
fn or_default<'de, D: Deserializer<'de>, T: Deserialize<'de> + Default>(field: D) -> Result<T, D::Error> {
    Ok(T::deserialize(field).unwrap_or_default())
}

/// An array in which a malformed item reads as the default.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(from = "Vec<Item<T>>", bound = "T: Deserialize<'de> + Default")]
pub struct List<T>(pub Vec<T>);

#[derive(Deserialize)]
#[serde(transparent, bound = "T: Deserialize<'de> + Default")]
struct Item<T>(#[serde(deserialize_with = "or_default")] T);

impl<T> From<Vec<Item<T>>> for List<T> {
    fn from(items: Vec<Item<T>>) -> Self {
        Self(items.into_iter().map(|Item(item)| item).collect())
    }
}

impl<T> Deref for List<T> {
    type Target = [T];

    fn deref(&self) -> &[T] {
        &self.0
    }
}

/// Declares structs whose fields are all public and all read by [`or_default`].
macro_rules! lenient {
    ($($(#[$about:meta])* struct $name:ident { $($(#[$option:meta])* $field:ident: $type:ty,)* })*) => {$(
        $(#[$about])*
        #[derive(Clone, Debug, Default, Deserialize)]
        #[serde(default, rename_all = "camelCase")]
        pub struct $name {
            $($(#[$option])* #[serde(deserialize_with = "or_default")] pub $field: $type,)*
        }
    )*};
}

lenient! {
    struct RpcError {
        code: Option<i64>,
        message: Option<String>,
        data: Option<Value>,
    }

    struct InitializeResponse {
        protocol_version: Option<u64>,
        agent_info: AgentInfo,
        agent_capabilities: AgentCapabilities,
        auth_methods: List<AuthMethod>,
        #[serde(rename = "_meta")]
        meta: InitializeMeta,
    }

    struct AgentInfo {
        name: Option<String>,
    }

    struct AuthMethod {
        id: Option<String>,
        name: Option<String>,
        description: Option<String>,
        /// Absent, or `agent`, if the agent itself carries it out.
        #[serde(rename = "type")]
        kind: Option<String>,
    }

    struct PromptCapabilities {
        image: bool,
    }

    struct AgentCapabilities {
        load_session: bool,
        prompt_capabilities: PromptCapabilities,
        session_capabilities: SessionCapabilities,
    }

    struct SessionCapabilities {
        resume: Option<BTreeMap<String, Value>>,
        fork: Option<BTreeMap<String, Value>>,
        list: Option<BTreeMap<String, Value>>,
    }

    struct SessionList {
        sessions: List<SessionInfo>,
        next_cursor: Option<String>,
    }

    struct SessionInfo {
        session_id: Option<String>,
        title: Option<String>,
        updated_at: Option<String>,
    }

    struct InitializeMeta {
        steering: Steering,
    }

    struct Steering {
        supported: bool,
    }

    /// The parameters of any request about a session.
    struct SessionRequest {
        cwd: Option<String>,
        mode_id: Option<String>,
        model_id: Option<String>,
        prompt: List<ContentBlock>,
    }

    /// The response to opening, loading or resuming a session.
    struct SessionResponse {
        session_id: Option<String>,
        modes: Modes,
        models: Models,
        config_options: Option<List<ConfigOption>>,
    }

    /// How models were offered before there were config options.
    struct Models {
        current_model_id: Option<String>,
        available_models: List<ModelInfo>,
    }

    struct ModelInfo {
        model_id: Option<String>,
        name: Option<String>,
        description: Option<String>,
    }

    struct Modes {
        current_mode_id: Option<String>,
        available_modes: Option<Vec<Mode>>,
    }

    struct PromptResponse {
        stop_reason: StopReason,
        usage: TokenUsage,
        #[serde(rename = "_meta")]
        meta: PromptMeta,
    }

    struct PromptMeta {
        quota: Quota,
    }

    struct Quota {
        #[serde(rename = "model_usage")]
        model_usage: List<ModelUsage>,
    }

    struct ModelUsage {
        model: Option<String>,
    }

    struct TokenUsage {
        input_tokens: u64,
        cached_read_tokens: u64,
        cached_write_tokens: u64,
        output_tokens: u64,
        thought_tokens: u64,
        total_tokens: u64,
    }

    struct ContentBlock {
        #[serde(rename = "type")]
        kind: Option<String>,
        text: Option<String>,
        uri: Option<String>,
        /// An image's, in Base64.
        data: Option<String>,
        resource: Resource,
    }

    struct Resource {
        uri: Option<String>,
    }

    struct ContentChunk {
        message_id: String,
        content: ContentBlock,
    }

    /// A new call, or the fields of a known one that have changed.
    struct ToolCall {
        tool_call_id: Option<String>,
        name: Option<String>,
        title: Option<String>,
        kind: Option<ToolCallKind>,
        status: Option<ToolStatus>,
        content: List<ToolContent>,
        locations: List<Location>,
        raw_input: Value,
        raw_output: Value,
        #[serde(rename = "_meta")]
        meta: Value,
    }

    struct ToolContent {
        #[serde(rename = "type")]
        kind: ToolContentKind,
        content: ContentBlock,
        path: Option<String>,
        old_text: Option<String>,
        new_text: Option<String>,
    }

    struct Location {
        path: Option<String>,
        line: Option<usize>,
    }

    struct PlanUpdate {
        entries: List<PlanEntry>,
    }

    struct PlanEntry {
        content: Option<String>,
        status: Option<String>,
    }

    struct UsageUpdate {
        cost: Cost,
    }

    struct Cost {
        amount: Option<f64>,
        currency: String,
    }

    /// An update of a session's title, mode or options.
    struct SessionChange {
        title: Option<String>,
        current_mode_id: Option<String>,
        config_options: Option<List<ConfigOption>>,
        available_commands: List<AvailableCommand>,
    }

    struct ConfigOption {
        id: Option<String>,
        name: Option<String>,
        category: OptionCategory,
        current_value: Option<String>,
        options: List<ConfigValue>,
    }

    /// A value, or a group of them.
    struct ConfigValue {
        value: Option<String>,
        name: Option<String>,
        description: Option<String>,
        options: List<ConfigValue>,
    }

    struct AvailableCommand {
        name: Option<String>,
        description: String,
        input: CommandInput,
    }

    struct CommandInput {
        hint: Option<String>,
    }

    struct PermissionRequest {
        tool_call: ToolCall,
        options: List<PermissionOption>,
    }

    struct PermissionOption {
        option_id: Option<String>,
        name: Option<String>,
        kind: PermissionKind,
    }

    /// The client's response to a request for permission, or to a form.
    struct ClientResponse {
        outcome: PermissionOutcome,
        action: Option<FormAction>,
    }

    struct PermissionOutcome {
        option_id: Option<String>,
    }
}

impl ToolCall {
    pub fn has_ended(&self) -> bool {
        matches!(self.status, Some(ToolStatus::Completed | ToolStatus::Failed))
    }

    /// All the text in its content, if it has any.
    pub fn text(&self) -> Option<String> {
        let blocks = self.content.iter().filter(|item| item.kind == ToolContentKind::Content);
        let texts: Vec<_> = blocks.map(|item| item.content.to_text()).collect();
        (!texts.is_empty()).then(|| texts.join("\n"))
    }

    /// Gives a read or an edit that has no arguments the files that its locations and diffs name.
    pub fn fill_in_paths(&mut self) {
        let is_about_files = matches!(self.kind, Some(ToolCallKind::Read | ToolCallKind::Edit));
        if !is_about_files || !self.raw_input.is_null() {
            return;
        }
        let located = self.locations.iter().map(|location| &location.path);
        let mut paths = Vec::new();
        for path in located.chain(self.content.iter().map(|item| &item.path)).flatten() {
            if !paths.contains(&path.as_str()) {
                paths.push(path.as_str());
            }
        }
        self.raw_input = match paths[..] {
            [] => return,
            [path] => json!({"file_path": path}),
            _ => json!({"description": paths.join(", "), "paths": paths}),
        };
    }
}

impl TokenUsage {
    /// Some agents count thinking within the output, and others beside it. Only the total tells which.
    pub fn tokens(&self) -> Tokens {
        let tokens = Tokens {
            input: self.input_tokens,
            output: self.output_tokens,
            cache_read: self.cached_read_tokens,
            cache_write: self.cached_write_tokens,
        };
        let with_thoughts = Tokens { output: tokens.output.saturating_add(self.thought_tokens), ..tokens };
        if self.total_tokens >= with_thoughts.total() { with_thoughts } else { tokens }
    }
}

impl ContentBlock {
    /// Its text or its address. Any other content is named by its type.
    pub fn to_text(&self) -> String {
        let text = self.text.as_ref().or(self.uri.as_ref()).or(self.resource.uri.as_ref());
        text.cloned().or_else(|| Some(format!("[{}]", self.kind.as_ref()?))).unwrap_or_default()
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum StopReason {
    #[default]
    EndTurn,
    Cancelled,
    Refusal,
    MaxTokens,
    MaxTurnRequests,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ToolCallKind {
    Read,
    Edit,
    Delete,
    Move,
    Search,
    Execute,
    Think,
    Fetch,
    SwitchMode,
    #[serde(other)]
    Other,
}

impl ToolCallKind {
    /// What to call a tool that has no name of its own.
    pub fn name(self) -> Option<&'static str> {
        Some(match self {
            Self::Read => "read",
            Self::Edit => "edit",
            Self::Delete => "delete",
            Self::Move => "move",
            Self::Search => "search",
            Self::Execute => "execute",
            Self::Think => "think",
            Self::Fetch => "fetch",
            Self::SwitchMode => "switch_mode",
            Self::Other => return None,
        })
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum OptionCategory {
    Mode,
    Model,
    ThoughtLevel,
    #[default]
    Other,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ToolStatus {
    Pending,
    InProgress,
    Completed,
    Failed,
    #[serde(other)]
    Unknown,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ToolContentKind {
    Content,
    Diff,
    #[default]
    Unknown,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum PermissionKind {
    AllowOnce,
    AllowAlways,
    RejectOnce,
    RejectAlways,
    #[default]
    Unknown,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum FormAction {
    Accept,
    Decline,
    Cancel,
}

/// The `update` of a `session/update` notification.
#[derive(Debug)]
pub enum SessionUpdate {
    AgentMessage(ContentChunk),
    AgentThought(ContentChunk),
    UserMessage(ContentChunk),
    ToolCall(ToolCall),
    ToolCallUpdate(ToolCall),
    Plan(PlanUpdate),
    Usage(UsageUpdate, Option<ContextUse>),
    Info(SessionChange),
    Mode(SessionChange),
    Options(SessionChange),
    Commands(SessionChange),
    Unknown,
}

impl SessionUpdate {
    /// A derived tagged enum would copy the whole update into a buffer first, and lose its fractions there.
    pub fn parse(params: &Value) -> Self {
        let update = &params["update"];
        match update["sessionUpdate"].as_str().unwrap_or_default() {
            "agent_message_chunk" => Self::AgentMessage(read(update)),
            "agent_thought_chunk" => Self::AgentThought(read(update)),
            "user_message_chunk" => Self::UserMessage(read(update)),
            "tool_call" => Self::ToolCall(read(update)),
            "tool_call_update" => Self::ToolCallUpdate(read(update)),
            "plan" => Self::Plan(read(update)),
            "usage_update" => Self::Usage(read(update), read(update)),
            "session_info_update" => Self::Info(read(update)),
            "current_mode_update" => Self::Mode(read(update)),
            "config_option_update" => Self::Options(read(update)),
            "available_commands_update" => Self::Commands(read(update)),
            _ => Self::Unknown,
        }
    }
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::{PermissionKind, PermissionRequest, ToolCall, ToolStatus, read};

    #[test]
    fn a_field_of_the_wrong_type_spoils_no_other() {
        let call = json!({"title": 7, "content": "text", "locations": [{"line": -1}], "status": "completed"});
        let call: ToolCall = read(&call);
        assert_eq!(call.title, None);
        assert_eq!(call.locations[0].line, None);
        assert_eq!(call.status, Some(ToolStatus::Completed));
    }

    #[test]
    fn a_malformed_item_spoils_no_other() {
        let options = json!([null, {"kind": "allow_for_an_hour"}, {"kind": "allow_once"}]);
        let request: PermissionRequest = read(&json!({"options": options}));
        assert_eq!(request.options.last().map(|option| option.kind), Some(PermissionKind::AllowOnce));
    }

    #[test]
    fn arguments_keep_their_order_and_every_digit() {
        let input = r#"{"z":123456789012345678901234567890123456789012,"a":[1.10,18446744073709551616]}"#;
        let call: Value = serde_json::from_str(&format!(r#"{{"rawInput":{input}}}"#)).unwrap();
        assert_eq!(read::<ToolCall>(&call).raw_input.to_string(), input);
    }
}
