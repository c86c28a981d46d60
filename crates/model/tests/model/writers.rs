//! Nothing typed is lost, however tabs that share one storage take turns, reload or lose the hub.

#![expect(clippy::unwrap_used, reason = "helpers of tests may panic as tests do")]

use std::collections::BTreeMap;

use autopilot_model::command::Command;
use autopilot_model::modals::{ModalMessage, new_task};
use autopilot_model::screens::repository;
use autopilot_model::stores::rooms::ConversationMessage;
use autopilot_model::thread::Body;
use autopilot_model::{Action, ConversationId, Effect, Launch, Message, Model};
use autopilot_protocol::Timestamp;
use autopilot_protocol::access::User;
use autopilot_protocol::client::{Reply, Request};
use autopilot_protocol::explore::{Finding, Repo};
use autopilot_protocol::repo::Target;
use proptest::prelude::*;

use crate::support::room_id;

const TABS: usize = 3;

#[derive(Clone, Copy, Debug)]
enum Step {
    TypeDraft,
    Send,
    /// The hub takes all that the tab has on its way. Until then it is out of reach.
    Deliver,
    TypeQuestion,
    Ask,
    /// Opens the repository by a relative path, and types before its real name is known.
    ReopenAndType,
    TypePrompt,
    Reload,
    /// The tab dies while it types, with only this many of its writes made.
    Crash(usize),
}

#[derive(Default)]
struct World {
    storage: BTreeMap<String, String>,
    /// What the hub has, by idempotency key.
    delivered: BTreeMap<String, String>,
    typed: Vec<String>,
    clock: i64,
}

struct Tab {
    model: Model,
    sending: Vec<(String, String)>,
    writes_left: usize,
}

impl Tab {
    fn open(world: &mut World) -> Self {
        world.clock += 1;
        let stored = world.storage.clone().into_iter().collect();
        let model = Model::new(Launch { stored, seed: format!("tab{}", world.clock), ..Launch::default() });
        let mut tab = Self { model, sending: Vec::new(), writes_left: usize::MAX };
        tab.send(Message::Started, world);
        tab.send(Action::Explore(Target::Folder("/work/shop".to_owned())), world);
        tab.send(Action::OpenRoom(room_id()), world);
        tab
    }

    fn send(&mut self, message: impl Into<Message>, world: &mut World) {
        for effect in self.model.update(message.into(), Timestamp(world.clock)) {
            match effect {
                Effect::Store(key, value) if self.writes_left > 0 => {
                    self.writes_left -= 1;
                    match value {
                        Some(value) => world.storage.insert(key, value),
                        None => world.storage.remove(&key),
                    };
                }
                Effect::Request(Request::Send { key, message, .. }) => {
                    self.sending.push((key, message.content))
                }
                _ => {}
            }
        }
    }

    fn draft(&self) -> &str {
        self.model.stores.rooms.conversation(&ConversationId::channel(room_id())).unwrap().draft()
    }

    fn question(&self) -> &str {
        &self.model.repository.as_ref().unwrap().draft
    }

    fn in_room(&mut self, message: ConversationMessage, world: &mut World) {
        self.send(Message::Conversation(ConversationId::channel(room_id()), message), world);
    }

    fn take(&mut self, step: Step, world: &mut World) {
        match step {
            Step::TypeDraft => {
                self.in_room(ConversationMessage::DraftChanged(world.extend(self.draft())), world)
            }
            Step::Send => self.in_room(ConversationMessage::Send, world),
            Step::Deliver => {
                while let Some((key, text)) = self.sending.pop() {
                    world.delivered.insert(key.clone(), text);
                    self.send(Reply::Sent(key, Ok(None)), world);
                }
            }
            Step::TypeQuestion => {
                self.send(repository::Message::QuestionChanged(world.extend(self.question())), world)
            }
            Step::Ask => self.send(repository::Message::Ask, world),
            Step::ReopenAndType => {
                self.send(Action::Explore(Target::Folder("./shop".to_owned())), world);
                self.send(Reply::User(User::default()), world);
                self.take(Step::TypeQuestion, world);
                let number = self.model.repository.as_ref().unwrap().number;
                let repo = Repo { full_name: Some("/work/shop".to_owned()), ..Repo::default() };
                self.send(Reply::Finding(number, Finding::Metadata(repo)), world);
            }
            Step::TypePrompt => {
                self.send(Command::NewTask, world);
                let prompt = world.extend(&self.model.stores.task_draft.get().prompt);
                self.send(ModalMessage::NewTask(new_task::Message::PromptChanged(prompt)), world);
            }
            Step::Reload => *self = Self::open(world),
            Step::Crash(writes) => {
                self.writes_left = writes;
                self.in_room(ConversationMessage::DraftChanged(format!("{} cut", self.draft())), world);
                self.in_room(ConversationMessage::Send, world);
                *self = Self::open(world);
            }
        }
    }

    /// All that its user can see of their own words.
    fn texts(&self) -> String {
        let asked = self.model.repository.as_ref().unwrap().overlay.thread().entries().iter();
        let asked = asked.filter_map(|entry| match &entry.body {
            Body::Said(said) => Some(said.chat_message.text.as_str()),
            Body::Call(_) => None,
        });
        asked.chain([self.draft(), self.question(), &self.model.stores.task_draft.get().prompt]).collect()
    }
}

impl World {
    fn extend(&mut self, text: &str) -> String {
        let word = format!("<{}>", self.typed.len());
        self.typed.push(word.clone());
        format!("{text}{word}")
    }
}

fn step() -> impl Strategy<Value = Step> {
    use Step::*;
    let plain = prop::sample::select(&[
        TypeDraft,
        TypeDraft,
        Send,
        Deliver,
        TypeQuestion,
        Ask,
        ReopenAndType,
        TypePrompt,
        Reload,
    ]);
    prop_oneof![9 => plain, 1 => (0..7_usize).prop_map(Crash)]
}

proptest! {
    #![proptest_config(crate::seeded(300))]

    #[test]
    fn every_word_is_on_the_hub_or_before_whoever_opens_the_next_tab(steps in prop::collection::vec((0..TABS, step()), 0..40)) {
        let mut world = World::default();
        let mut tabs: [Tab; TABS] = std::array::from_fn(|_| Tab::open(&mut world));
        for (tab, step) in steps {
            tabs[tab].take(step, &mut world);
        }
        let mut last = Tab::open(&mut world);
        last.take(Step::Deliver, &mut world);
        let found = last.texts() + &world.delivered.values().cloned().collect::<String>();
        for word in &world.typed {
            prop_assert!(found.contains(word), "{word} is not in {found:?}");
        }
    }
}

#[test]
fn one_tab_keeps_one_version_and_a_sent_draft_does_not_come_back() {
    let mut world = World::default();
    let mut tab = Tab::open(&mut world);
    for step in [Step::TypeDraft, Step::Reload, Step::TypeDraft, Step::TypeDraft] {
        tab.take(step, &mut world);
    }
    assert_eq!(world.storage.keys().filter(|key| key.starts_with("v1.draft.")).count(), 1);
    for step in [Step::Send, Step::Reload] {
        tab.take(step, &mut world);
    }
    assert_eq!(tab.draft(), "");
}
