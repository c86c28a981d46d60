//! The client's model and network layer against real sockets, with no views.

use autopilot_domain::status::assess;
use autopilot_model::call::FormMessage;
use autopilot_model::stores::launcher::AgentLaunch;
use autopilot_model::stores::rooms::{ConversationMessage, ConversationRef, OpenRoom};
use autopilot_model::thread::{Body, EntryKey};
use autopilot_model::{Action, ConversationId, Effect, Launch, Message, Model, ThreadMessage, Timer};
use autopilot_net::Client;
use autopilot_protocol::Timestamp;
use autopilot_protocol::approval::{Approval, ChoiceKind};
use autopilot_protocol::client::Reply;
use autopilot_protocol::room_state::Status;
use autopilot_protocol::session::Session;
use futures::StreamExt;
use futures::channel::mpsc;

use super::PATIENCE;
use super::hub::{Api, Hub};

pub(crate) struct Headless {
    pub model: Model,
    pub stored: Vec<(String, String)>,
    session: autopilot_net::Session,
    replies: mpsc::Receiver<Reply>,
    /// Only those without which a screen would stand still.
    timers: Vec<(tokio::time::Instant, Timer)>,
    runtime: tokio::runtime::Runtime,
}

impl Headless {
    /// `remote` is what `--url` and `--key` would give.
    pub(crate) fn start(hub: &Hub, remote: Option<(&str, &str)>, stored: Vec<(String, String)>) -> Self {
        Self::with_api(&hub.api, remote, stored)
    }

    pub(crate) fn with_api(api: &Api, remote: Option<(&str, &str)>, stored: Vec<(String, String)>) -> Self {
        let (sender, replies) = mpsc::channel(64);
        let remote = remote.map(|(url, key)| Client::new(url, Some(key)).unwrap());
        let session = autopilot_net::Session::new(
            Client::for_hub(&api.url, Some(&api.key)).unwrap(),
            remote,
            None,
            sender,
        );
        let model = Model::new(Launch {
            stored: stored.clone(),
            seed: autopilot_net::new_idempotency_key(),
            ..Launch::default()
        });
        let mut client = Self {
            model,
            stored,
            session,
            replies,
            timers: Vec::new(),
            runtime: tokio::runtime::Runtime::new().unwrap(),
        };
        client.send(Message::Started);
        client
    }

    pub(crate) fn send(&mut self, message: impl Into<Message>) {
        let _in_runtime = self.runtime.enter();
        for effect in self.model.update(message.into(), Timestamp::now()) {
            match effect {
                Effect::Request(request) => self.session.start(request),
                Effect::Store(key, value) => {
                    self.stored.retain(|(known, _)| *known != key);
                    self.stored.extend(value.map(|value| (key, value)));
                }
                Effect::After(delay, timer @ (Timer::RefreshCost | Timer::FollowHistory)) => {
                    self.timers.push((tokio::time::Instant::now() + delay, timer));
                }
                _ => {}
            }
        }
    }

    #[track_caller]
    pub(crate) fn until(&mut self, what: &str, holds: impl Fn(&Self) -> bool) {
        let deadline = tokio::time::Instant::now() + PATIENCE;
        while !holds(self) {
            self.timers.sort_by_key(|(due, _)| *due);
            let due = self.timers.first().map_or(deadline, |(due, _)| deadline.min(*due));
            match self.runtime.block_on(async { tokio::time::timeout_at(due, self.replies.next()).await }) {
                Ok(Some(reply)) => self.send(reply),
                Err(_) if due < deadline => {
                    let (_, timer) = self.timers.remove(0);
                    self.send(timer);
                }
                _ => panic!("never happened: {what}; the thread is {:#?}", self.outline()),
            }
        }
    }

    #[track_caller]
    pub(crate) fn until_shown(&mut self, line: &str) {
        self.until(line, |client| client.outline().iter().any(|shown| shown.starts_with(line)));
    }

    pub(crate) fn open(&mut self, name: &str) {
        let find = |client: &Self| {
            client.model.stores.rooms.iter().find(|(_, room)| room.name == name).map(|(id, _)| id.clone())
        };
        self.until(name, |client| find(client).is_some());
        self.send(Action::OpenRoom(find(self).unwrap()));
        self.until("the room has loaded", |client| client.model.is_settled());
    }

    /// Shows one agent of the open room.
    pub(crate) fn choose(&mut self, agent: &str) {
        let id = ConversationId { room: self.room().id.clone(), agent: Some(agent.to_owned()) };
        self.send(Action::ChooseConversation(id));
    }

    pub(crate) fn write(&mut self, text: &str) {
        self.in_conversation(ConversationMessage::DraftChanged(text.to_owned()));
        self.in_conversation(ConversationMessage::Send);
    }

    /// Sends `message` as the focused conversation's view would.
    pub(crate) fn in_conversation(&mut self, message: ConversationMessage) {
        self.send(Message::Conversation(self.conversation().id.clone(), message));
    }

    /// Sends `message` as the focused thread's view would.
    pub(crate) fn in_thread(&mut self, message: ThreadMessage) {
        self.send(Message::Thread(self.model.focused_thread().unwrap(), message));
    }

    pub(crate) fn open_conversation(&self) -> Option<ConversationRef<'_>> {
        self.model.stores.rooms.conversation(&self.model.focused_conversation()?)
    }

    pub(crate) fn conversation(&self) -> ConversationRef<'_> {
        self.open_conversation().unwrap()
    }

    pub(crate) fn room(&self) -> &OpenRoom {
        self.conversation().room
    }

    /// A line for each entry that the backend has: a message's text, or a call's name and state.
    pub(crate) fn outline(&self) -> Vec<String> {
        let entries = self.open_conversation().into_iter().flat_map(|open| open.thread.entries());
        let line = |body: &Body| match body {
            Body::Said(said) => said.chat_message.text.clone(),
            Body::Call(call) => format!("{} {}", call.name(), call.state().describe()),
        };
        entries
            .filter(|entry| !matches!(entry.key, EntryKey::Unsent(_)))
            .map(|entry| line(&entry.body))
            .collect()
    }
}

/// Working with agents.
impl Headless {
    /// Explores a folder, and clicks Start Claude.
    pub(crate) fn start_agent_in(&mut self, folder: &std::path::Path, launch: AgentLaunch) {
        self.send(Action::Explore(folder.to_str().unwrap().parse().unwrap()));
        self.until("the intro has ended", |client| client.model.is_settled());
        self.send(Action::StartAgent(launch));
        self.until("the hub has answered", |client| client.model.is_settled());
    }

    pub(crate) fn session(&self) -> Session {
        self.open_conversation()
            .and_then(ConversationRef::session)
            .map(|(_, session)| session.clone())
            .unwrap_or_default()
    }

    #[track_caller]
    pub(crate) fn until_status(&mut self, agent: &str, status: Status) {
        let standing = |client: &Self| {
            Some(assess(client.open_conversation()?.room.state.agents.get(agent)?, Timestamp::now()).status)
        };
        self.until(status.describe(), |client| standing(client) == Some(status));
    }

    /// The oldest request that waits, once there is one.
    #[track_caller]
    pub(crate) fn request(&mut self) -> Approval {
        let first =
            |client: &Self| client.open_conversation()?.thread.asking().next()?.1.pending_approval().cloned();
        self.until("a request waits", |client| first(client).is_some());
        first(self).unwrap()
    }

    /// Answers that request, and waits until its card says so.
    #[track_caller]
    pub(crate) fn answer(
        &mut self,
        filled_in: impl IntoIterator<Item = FormMessage>,
        kind: ChoiceKind,
    ) -> Approval {
        let approval = self.request();
        let choice = approval.choices.iter().find(|choice| choice.kind == kind).unwrap().id.clone();
        for message in filled_in.into_iter().chain([FormMessage::Choose(choice)]) {
            self.in_thread(ThreadMessage::Answer(approval.id.clone(), message));
        }
        self.until("the answer is stored", |client| {
            client.conversation().thread.asking().all(|(_, call)| call.pending_approval() != Some(&approval))
        });
        approval
    }

    /// The command that the overlay shows, as `autopilot`'s arguments.
    pub(crate) fn tunnel_url(&self) -> String {
        let command = self.model.stores.launcher.command(self.conversation().id).unwrap();
        command
            .strip_prefix("autopilot connect --tunnel-url '")
            .unwrap()
            .strip_suffix('\'')
            .unwrap()
            .to_owned()
    }
}
