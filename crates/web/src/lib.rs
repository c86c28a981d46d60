//! The browser client's entry point. `web/boot.js` loads it, and shows whatever it cannot draw itself.
//!
//! It is internal to the workspace, and promises no stable interface.
#![cfg(target_arch = "wasm32")]

mod sign_in;

use autopilot_app::Autopilot;
use autopilot_host::Runner;
use autopilot_model::bulletin::Bulletin;
use autopilot_model::calendar::TimeZone;
use autopilot_model::{Launch, Opening};
use autopilot_net::new_idempotency_key;
use autopilot_protocol::Timestamp;
use js_sys::{Array, Date, Function};
use wasm_bindgen::prelude::{Closure, JsValue, wasm_bindgen};
use web_sys::HtmlElement;
use wgpui::Time;
use wgpui_shell::{ShellError, browser};

use crate::sign_in::Refusal;

const NOT_SIGNED_IN: &str = "This browser is not signed in";

#[wasm_bindgen]
extern "C" {
    /// Defined by `web/boot.js`.
    #[wasm_bindgen(js_name = autopilotCrashed)]
    fn crashed(message: &str);
}

/// Runs the client in `container`. `stored` holds pairs of a key and a value, and
/// `store(key, value, failed)` keeps one more, or removes it if the value is `undefined`. `time_zone` is an
/// IANA name.
///
/// This ends only when the client cannot go on, and then gives a title, a remedy, and the cause if the page can
/// help with that: "graphics" or "sign-in".
#[wasm_bindgen]
pub async fn start(
    container: HtmlElement,
    stored: Array,
    store: Function,
    time_zone: Option<String>,
) -> Vec<String> {
    std::panic::set_hook(Box::new(|panic| crashed(&panic.to_string())));
    let session = match sign_in::sign_in().await {
        Ok(session) => session,
        Err(Refusal::Remedy(remedy)) => return vec![NOT_SIGNED_IN.to_owned(), remedy],
        Err(Refusal::GitHub(remedy)) => return vec![NOT_SIGNED_IN.to_owned(), remedy, "sign-in".to_owned()],
    };
    let pair = |pair: JsValue| {
        let pair = Array::from(&pair);
        let name = pair.get(0).as_string()?.strip_prefix(&session.prefix)?.to_owned();
        Some((name, pair.get(1).as_string()?))
    };
    let launch = Launch {
        opening: session.room.map(Opening::Room).unwrap_or_default(),
        stored: stored.iter().filter_map(pair).collect(),
        seed: new_idempotency_key(),
        appearance: None,
        utc_offset: utc_offset_at(Timestamp::now()),
        time_zone: time_zone.map(|name| TimeZone { name, offset_at: utc_offset_at }),
    };
    let ui = Autopilot::start(launch, browser::environment(&container), Time::now());
    let (runner, inbox) = Runner::new(session.hub, None, None, |alarm| {
        let failed = Closure::<dyn Fn(String)>::new(move |cause| alarm.raise(Bulletin::StorageFailed(cause)));
        move |key: String, value: Option<String>| {
            if let Err(error) = store.call3(
                &JsValue::NULL,
                &(session.prefix.clone() + &key).into(),
                &value.into(),
                failed.as_ref(),
            ) {
                web_sys::console::warn_1(&error);
            }
        }
    });
    let (title, remedy) = match browser::run(container, ui, runner, inbox).await {
        ShellError::Draw(_) => {
            ("The graphics device stopped working", "Reload the page. Your drafts are kept.")
        }
        _ => (
            "This browser has neither WebGPU nor WebGL2",
            "Turn on hardware acceleration in its settings, use another browser, \
             or run autopilot for the desktop window.",
        ),
    };
    [title, remedy, "graphics"].map(str::to_owned).into()
}

/// In milliseconds.
fn utc_offset_at(moment: Timestamp) -> i64 {
    (-Date::new(&JsValue::from_f64(moment.0 as f64)).get_timezone_offset() * 60_000.0) as i64
}
