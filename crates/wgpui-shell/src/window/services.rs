//! The clipboard, the folder for downloads and the user's browser.

use std::io::{self, Write};

use wgpui::{Event, Input, Request};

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
            Request::Save(name, text) => {
                Ok(Some(Input::Event(Event::Saved(save(&name, &text).map_err(|error| error.to_string())))))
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

/// Writes a new file among the user's downloads, and gives its path.
fn save(name: &str, text: &str) -> io::Result<String> {
    let folders = directories::UserDirs::new().ok_or_else(|| io::Error::other("there is no home folder"))?;
    let folder = folders.download_dir().filter(|folder| folder.is_dir()).unwrap_or(folders.home_dir());
    let numbered = (2..1_000).map(|number| name.replacen('.', &format!("-{number}."), 1));
    for path in [name.to_owned()].into_iter().chain(numbered).map(|name| folder.join(name)) {
        match std::fs::File::create_new(&path) {
            Err(error) if error.kind() == io::ErrorKind::AlreadyExists => {}
            file => return file?.write_all(text.as_bytes()).map(|()| path.display().to_string()),
        }
    }
    Err(io::ErrorKind::AlreadyExists.into())
}
