//! The clipboard and the user's browser.

use wgpui::{Input, Request};

#[derive(Default)]
pub(super) struct Services {
    /// Kept for good once opened: on X11 what was copied lives only as long as this does.
    clipboard: Option<arboard::Clipboard>,
}

impl Services {
    pub(super) fn serve(&mut self, request: Request) -> Option<Input> {
        let answer = match request {
            Request::Copy(text) => {
                self.clipboard().and_then(|clipboard| clipboard.set_text(text)).map(|()| None)
            }
            Request::Paste => {
                self.clipboard().and_then(arboard::Clipboard::get_text).map(Input::Text).map(Some)
            }
            Request::OpenLink(address) => {
                // Some browsers do not return until they are closed.
                std::thread::spawn(move || {
                    webbrowser::open(&address)
                        .unwrap_or_else(|error| tracing::warn!(%error, "cannot open a browser"));
                });
                Ok(None)
            }
            Request::Font(_) | Request::Notify(_) | Request::AskToNotify => Ok(None),
        };
        answer.inspect_err(|error| tracing::warn!(%error, "the clipboard failed")).ok()?
    }

    fn clipboard(&mut self) -> Result<&mut arboard::Clipboard, arboard::Error> {
        let clipboard = self.clipboard.take().map_or_else(arboard::Clipboard::new, Ok)?;
        Ok(self.clipboard.insert(clipboard))
    }
}
