//! The desktop's notifications.

use wgpui::Notification;

/// Shows one, and calls `opened` with its tag if the user clicks it.
pub(super) fn show(notification: Notification, opened: impl FnOnce(String) + Send + 'static) {
    let Notification { tag, title, body } = notification;
    // Showing waits for the desktop's service, and then for the click.
    std::thread::spawn(move || {
        // A program outside a bundle must borrow another's name, or the library asks the user to pick one.
        // Setting it a second time fails, and changes nothing.
        #[cfg(target_os = "macos")]
        let _ = notify_rust::set_application("com.apple.Terminal");
        let is_freedesktop = cfg!(all(unix, not(target_os = "macos")));
        // There, a body is markup.
        let body = if is_freedesktop {
            body.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;")
        } else {
            body
        };
        match notify_rust::Notification::new()
            .appname("Autopilot")
            .summary(&title)
            .body(&body)
            .action("default", "Open")
            .show()
        {
            Ok(shown) => shown.wait_for_action(|action| _ = (action == "default").then(|| opened(tag))),
            Err(error) => tracing::warn!(%error, "no notification could be shown"),
        }
    });
}
