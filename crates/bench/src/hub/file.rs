//! The first screen of a long file beside that of a short one, from the click to the frame.

use std::time::Duration;

use autopilot_app::{Autopilot, Task};
use autopilot_model::browser::Location;
use autopilot_model::screens::repository::{self, RepositoryScreen};
use autopilot_model::{Launch, Message, Opening};
use autopilot_net::{Client, Session};
use autopilot_protocol::client::Reply;
use autopilot_protocol::repo::Target;
use futures::StreamExt;
use futures::channel::mpsc::{self, Receiver};
use web_time::Instant;
use wgpui::{Environment, Size, Time, Ui};

use super::bench::Bench;
use super::checkout::git;
use crate::Result;
use crate::measured::{Measured, Times};
use crate::workloads::{HEIGHT, WIDTH};

const LINES: [usize; 2] = [100_000, 1_000];

struct Window {
    ui: Ui<Autopilot>,
    session: Session,
    replies: Receiver<Reply>,
}

impl Window {
    async fn until(&mut self, holds: impl Fn(&Ui<Autopilot>) -> bool) -> Result<()> {
        while !holds(&self.ui) {
            self.start_requests();
            self.ui.send(self.replies.next().await.ok_or("the session ended")?.into(), Time::now());
        }
        Ok(())
    }

    fn start_requests(&mut self) {
        for task in self.ui.take_effects() {
            if let Task::Request(request) = task {
                self.session.start(request);
            }
        }
    }

    /// The times until its first lines are drawn, and until all of it is there.
    async fn open(&mut self, path: &str) -> Result<[Duration; 2]> {
        let started = Instant::now();
        self.ui.send(repository::Message::Open(Location::path(path)).into(), Time::now());
        self.until(|ui| {
            let screen = ui.app().model.screens.get::<RepositoryScreen>();
            screen.is_some_and(|screen| {
                screen.browser.page().file().is_some() || !screen.browser.page().is_loading()
            })
        })
        .await?;
        self.start_requests();
        self.ui.frame(Time::now());
        let first = started.elapsed();
        if !self.ui.scene().texts().any(|text| text.paragraph.content().contains("value10 ")) {
            return Err(format!("{path} did not show").into());
        }
        self.until(|ui| ui.app().model.is_settled()).await?;
        Ok([first, started.elapsed()])
    }
}

pub(crate) fn measure(is_quick: bool) -> Result<Measured> {
    let bench = Bench::start()?;
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    runtime.block_on(first_screens(&bench, if is_quick { 5 } else { 31 }))
}

async fn first_screens(bench: &Bench, rounds: usize) -> Result<Measured> {
    let folder = tempfile::tempdir()?;
    git(folder.path(), &["init"])?;
    for count in LINES {
        let lines = (0..count)
            .map(|line| format!("export const value{line} = compute({line}, \"total\"); // A line.\n"));
        std::fs::write(folder.path().join(format!("{count}.js")), lines.collect::<String>())?;
    }
    let (sender, replies) = mpsc::channel(16);
    let opening = Opening::Explore(Target::Folder(folder.path().display().to_string()));
    let environment = Environment::new(Size::new(WIDTH, HEIGHT));
    let ui = Autopilot::start(Launch { opening, ..Launch::default() }, environment, Time::now());
    let operator = Client::for_hub(&bench.hub.url, Some(&bench.hub.keys.operator))?;
    let mut window = Window { ui, session: Session::new(operator, None, None, sender), replies };
    window.ui.send(Message::HideOverlay, Time(0));
    window.until(|ui| ui.app().model.is_settled()).await?;

    let (mut firsts, mut wholes) = ([Vec::new(), Vec::new()], Vec::new());
    for _ in 0..rounds {
        for (count, firsts) in LINES.into_iter().zip(&mut firsts) {
            let [first, whole] = window.open(&format!("{count}.js")).await?;
            firsts.push(first);
            wholes.extend((count == LINES[0]).then_some(whole));
            window.ui.send(repository::Message::Back.into(), Time::now());
            window.ui.frame(Time::now());
        }
    }
    let [long, short] = firsts.map(Times::of);
    let detail = format!("{long}; 1,000 lines {short}; all 100,000 are there after {}", Times::of(wholes));
    Ok(Measured::at_most(
        "a file of 100,000 lines over one of 1,000: the first screen",
        long.median / short.median,
        2.0,
        detail,
    ))
}
