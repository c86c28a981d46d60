//! The clipboard, the folder for downloads and the user's browser.

use std::io::{self, Write};

use wgpui::{Event, Input, Request};

/// What browsers call one, too.
const PASTED_IMAGE: &str = "image.png";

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
            Request::Paste => self.clipboard().and_then(paste).map(Some),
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

/// Text comes first, since a spreadsheet also offers its cells as a picture.
fn paste(clipboard: &mut arboard::Clipboard) -> Result<Input, arboard::Error> {
    match clipboard.get_text() {
        Ok(text) if !text.is_empty() => Ok(Input::Text(text)),
        _ => {
            let content = encode(&clipboard.get_image()?).map_err(|error| error.to_string());
            Ok(Input::Event(Event::File(PASTED_IMAGE.to_owned(), content)))
        }
    }
}

fn encode(image: &arboard::ImageData<'_>) -> Result<Vec<u8>, png::EncodingError> {
    let mut file = Vec::new();
    let mut encoder = png::Encoder::new(&mut file, image.width as u32, image.height as u32);
    encoder.set_color(png::ColorType::Rgba);
    let mut writer = encoder.write_header()?;
    writer.write_image_data(&image.bytes)?;
    writer.finish()?;
    Ok(file)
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
