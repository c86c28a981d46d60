//! The window, or a screenshot in its place.

use std::path::Path;
use std::{panic, thread};

use anyhow::{Context, Result, anyhow};
use autopilot_app::Autopilot;
use autopilot_host::Runner;
use autopilot_hub::Config;
use autopilot_model::calendar::TimeZone;
use autopilot_model::storage::Appearance;
use autopilot_model::{Launch, Message, Opening};
use autopilot_net::new_idempotency_key;
use autopilot_protocol::Timestamp;
use autopilot_protocol::backend::url_backend_id;
use autopilot_protocol::ids::BackendId;
use tokio::runtime::Runtime;
use wgpui::{Environment, Time};
use wgpui_shell::offscreen::Image;
use wgpui_shell::window::Display;
use wgpui_shell::{ShellError, screenshot};

use crate::cli::{Remote, ThemeName, WindowOptions};
use crate::local_hub::ensure_hub;
use crate::output;
use crate::storage::Storage;
use crate::window_hub::WindowHub;

pub(crate) fn open(
    runtime: &Runtime,
    remote: &Remote,
    options: &WindowOptions,
    opening: Opening,
) -> Result<()> {
    let _in_runtime = runtime.enter();
    show(runtime, remote.hub_config()?, remote, options, opening)
}

pub(super) fn show(
    runtime: &Runtime,
    config: Config,
    remote_flags: &Remote,
    options: &WindowOptions,
    opening: Opening,
) -> Result<()> {
    let remote = remote_flags.client()?;
    let mut storage = Storage::open(&config.data_dir)?;
    let opening = match (opening, &remote) {
        (Opening::Room(id), Some(remote)) => {
            Opening::Room(BackendId::remote(&url_backend_id(&remote.host())).room(&id).to_string())
        }
        (opening, _) => opening,
    };
    let launch = Launch {
        opening,
        stored: storage.load()?,
        seed: new_idempotency_key(),
        appearance: options.theme.map(|theme| match theme {
            ThemeName::Dark => Appearance::Dark,
            ThemeName::Light => Appearance::Light,
        }),
        utc_offset: utc_offset_at(Timestamp::now()),
        time_zone: jiff::tz::TimeZone::system()
            .iana_name()
            .map(|name| TimeZone { name: name.to_owned(), offset_at: utc_offset_at }),
    };
    let mut ui = Autopilot::start(
        launch,
        Environment { scale: options.scale, ..Environment::new(options.size) },
        Time::now(),
    );
    let folder = std::env::current_dir().ok().and_then(|folder| folder.to_str().map(str::to_owned));

    if let Some(file) = &options.screenshot {
        let hub = runtime.block_on(ensure_hub(config))?;
        // Taking a picture marks nothing as read.
        let (runner, inbox) = Runner::new(hub.operator()?, remote, folder, |_| |_, _| {});
        let image = runtime
            .block_on(screenshot::take(&mut ui, runner, inbox, |app| app.model.is_settled()))
            .map_err(with_remedy)?;
        if let Some(repository) = &ui.app().model.repository
            && let Some(error) = &repository.exploration.error
        {
            output::note(error);
        }
        return save(&image, file);
    }
    let (display, opened) = thread::scope(|scope| {
        let opening = scope.spawn(|| WindowHub::open(runtime, config.data_dir, remote_flags));
        // The fonts load, the sidebar is shaped and the drivers load while the hub starts.
        ui.frame(Time::now());
        (Display::connect(), opening.join().unwrap_or_else(|cause| panic::resume_unwind(cause)))
    });
    let (window_hub, hub) = opened?;
    ui.send(Message::HubTied(window_hub.tie()), Time::now());
    let (runner, inbox) = Runner::new(hub.operator()?, remote, folder, |alarm| {
        let writer = storage.into_writer(alarm);
        move |key, value| writer.store(key, value)
    });
    let alarm = runner.alarm();
    window_hub.take_over(&hub.url, move |tie| alarm.send(Message::HubTied(tie)))?;
    display.and_then(|display| display.run(ui, runner, inbox)).map_err(with_remedy)
}

fn save(image: &Image, file: &Path) -> Result<()> {
    std::fs::write(file, image.to_png()?).with_context(|| format!("cannot write {file:?}"))
}

#[expect(clippy::needless_pass_by_value, reason = "it is given to map_err")]
pub(super) fn with_remedy(error: ShellError) -> anyhow::Error {
    let remedy = match error {
        ShellError::NoDisplay(_) => {
            "Run `autopilot serve` and open its link in a browser, or add --screenshot FILE.png"
        }
        ShellError::NoGpu(_) | ShellError::Draw(_) => {
            "Install a Vulkan driver (mesa-vulkan-drivers has a software one), \
             or run `autopilot serve` and open its link in a browser"
        }
        ShellError::TooLarge { .. } => "Give a smaller --size or --scale",
    };
    anyhow!("{error}. {remedy}.")
}

/// In milliseconds.
fn utc_offset_at(moment: Timestamp) -> i64 {
    let moment = jiff::Timestamp::from_millisecond(moment.0).unwrap_or_default();
    i64::from(jiff::tz::TimeZone::system().to_offset(moment).seconds()) * 1000
}
