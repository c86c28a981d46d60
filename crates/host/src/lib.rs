//! Runs the application's tasks, on the desktop and in the browser alike.
//! The two differ only in where they store values.
//!
//! This crate is internal to Autopilot.

mod decode;
mod push;
mod sign_in;

use autopilot_app::{Autopilot, Task};
use autopilot_model::bulletin::Bulletin;
use autopilot_model::screens::settings;
use autopilot_model::screens::settings::notifications::NotificationMessage;
use autopilot_model::stores::pictures::Pixels;
use autopilot_model::{Decode, FileMessage, Message};
use autopilot_net::runtime::{sleep, spawn};
use autopilot_net::{Client, FontFinder, Session};
use autopilot_protocol::queue::ImageType;
use futures::channel::mpsc::{self, Sender};
use futures::{FutureExt, SinkExt, StreamExt};
use wgpui_shell::{Host, Inbox, Incoming, files};

/// Replies that may wait for the interface. Past this the sockets are not read, and the hub holds the rest.
const INBOX_CAPACITY: usize = 1024;

/// How the platform tells the interface of something, such as a store's trouble, from any thread.
#[derive(Clone)]
pub struct Alarm(Sender<Incoming<Message>>);

impl Alarm {
    pub fn raise(&self, bulletin: Bulletin) {
        self.send(Message::PostBulletin(bulletin));
    }

    pub fn send(&self, message: Message) {
        // A new sender always has room for one, so this fails only once the interface has closed.
        let _ = self.0.clone().try_send(Incoming::Message(message));
    }
}

/// The [`Host`] of [`Autopilot`].
pub struct Runner<Store> {
    session: Session,
    fonts: FontFinder,
    store: Store,
    inbox: Sender<Incoming<Message>>,
}

impl<Store: FnMut(String, Option<String>)> Runner<Store> {
    /// A runner, and the inbox of its results. The first three arguments are [`Session::new`]'s,
    /// and `open_store` gives what keeps a value under a key or removes it.
    pub fn new(
        hub: Client,
        remote: Option<Client>,
        folder: Option<String>,
        open_store: impl FnOnce(Alarm) -> Store,
    ) -> (Self, Inbox<Message>) {
        let (inbox, results) = mpsc::channel(INBOX_CAPACITY);
        let (replies, received) = mpsc::channel(INBOX_CAPACITY);
        let session = Session::new(hub.clone(), remote, folder, replies);
        spawn(
            received
                .map(|reply| Ok(Incoming::Message(Message::from(reply))))
                .forward(inbox.clone())
                .map(drop),
        );
        let store = open_store(Alarm(inbox.clone()));
        (Self { session, fonts: FontFinder::new(hub), store, inbox }, results)
    }

    pub fn alarm(&self) -> Alarm {
        Alarm(self.inbox.clone())
    }
}

impl<Store: FnMut(String, Option<String>) + 'static> Host<Autopilot> for Runner<Store> {
    fn run(&mut self, task: Task) {
        match task {
            Task::Request(request) => self.session.start(request),
            Task::Store(key, value) => (self.store)(key, value),
            Task::After(delay, message) => {
                let inbox = self.inbox.clone();
                spawn(sleep(delay).then(|()| deliver(inbox, Incoming::Message(message))));
            }
            Task::PickImages => {
                let choice = files::pick(&ImageType::EXTENSIONS);
                let inbox = self.inbox.clone();
                spawn(choice.then(|choice| deliver_files(inbox, choice)));
            }
            Task::SignIn(purpose) => sign_in::begin(purpose),
            Task::Subscribe(public_key) => {
                let inbox = self.inbox.clone();
                spawn(push::subscribe(public_key).then(|outcome| {
                    let message = settings::Message::Notifications(NotificationMessage::Subscribed(outcome));
                    deliver(inbox, Incoming::Message(message.into()))
                }));
            }
            Task::Decode(Decode { number, bytes, longest_side }) => {
                let inbox = self.inbox.clone();
                spawn(decode::decode(bytes, longest_side).then(move |image| {
                    let decoded = FileMessage::Decoded(number, image.map(Pixels::new));
                    deliver(inbox, Incoming::Message(Message::File(decoded)))
                }));
            }
        }
    }

    fn find_fonts(&mut self, characters: String) {
        let fonts = self.fonts.clone();
        let inbox = self.inbox.clone();
        spawn(async move {
            let found = fonts
                .find(&characters)
                .await
                .inspect_err(|error| tracing::warn!(%error, "no fallback font was loaded"));
            deliver(inbox, Incoming::Fonts(found.into_iter().flatten().map(Into::into).collect())).await;
        });
    }
}

async fn deliver_files(inbox: Sender<Incoming<Message>>, choice: Result<Vec<files::File>, files::NoDialog>) {
    let picked = |file: files::File| FileMessage::Picked(file.name, file.content.map(Into::into));
    let messages = match choice {
        Ok(files) => files.into_iter().map(picked).collect(),
        Err(error) => vec![FileMessage::PickFailed(error.to_string())],
    };
    for message in messages {
        deliver(inbox.clone(), Incoming::Message(Message::File(message))).await;
    }
}

async fn deliver(mut inbox: Sender<Incoming<Message>>, incoming: Incoming<Message>) {
    // This fails only once the interface has closed.
    let _ = inbox.send(incoming).await;
}
