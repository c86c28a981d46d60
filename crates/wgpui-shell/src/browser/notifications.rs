//! The browser's notifications. A page on plain HTTP off localhost has none.

use wasm_bindgen::{JsCast, JsValue};
use wasm_bindgen_futures::{JsFuture, spawn_local};
use web_sys::{Event, Notification, NotificationOptions, NotificationPermission, ServiceWorkerRegistration};

use super::dom;

fn permission() -> Option<NotificationPermission> {
    js_sys::Reflect::has(&dom::window(), &"Notification".into())
        .unwrap_or(false)
        .then(Notification::permission)
}

pub(super) fn can_ask() -> bool {
    permission() == Some(NotificationPermission::Default)
}

/// Asks the user, and calls `answered` afterwards.
pub(super) fn ask(answered: impl FnOnce() + 'static) {
    if let Some(Ok(asking)) = can_ask().then(Notification::request_permission) {
        spawn_local(async move {
            dom::report(JsFuture::from(asking).await);
            answered();
        });
    }
}

/// Shows one, and calls `opened` with its tag if the user clicks it. By that tag, several tabs show it once.
pub(super) fn show(notification: wgpui::Notification, opened: impl Fn(String) + 'static) {
    if permission() != Some(NotificationPermission::Granted) {
        return;
    }
    let options = NotificationOptions::new();
    options.set_body(&notification.body);
    options.set_tag(&notification.tag);
    match Notification::new_with_options(&notification.title, &options) {
        Ok(shown) => dom::on(&shown.clone(), "click", move |_: Event| {
            dom::report(dom::window().focus());
            shown.close();
            opened(notification.tag.clone());
        }),
        // On Android only a service worker may show one, and the click goes to that worker.
        Err(_) => {
            spawn_local(async move { dom::report(show_by_worker(&notification.title, &options).await) })
        }
    }
}

async fn show_by_worker(title: &str, options: &NotificationOptions) -> Result<JsValue, JsValue> {
    let registration = JsFuture::from(dom::window().navigator().service_worker().get_registration()).await?;
    let registration: ServiceWorkerRegistration = registration.dyn_into()?;
    JsFuture::from(registration.show_notification_with_options(title, options)?).await
}
