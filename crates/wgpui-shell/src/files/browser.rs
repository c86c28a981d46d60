//! Files in a browser, and its dialog for choosing them.

use js_sys::{Promise, Uint8Array};
use wasm_bindgen::JsCast;
use wasm_bindgen_futures::JsFuture;
use web_sys::{FileList, HtmlInputElement};

use super::file::{File, NoDialog, check_size};

/// Opens the platform's dialog for choosing files with these extensions. It gives none if the user cancels.
///
/// Call it in [`Host::run`](crate::Host::run), since a browser opens the dialog only while it handles the user's click.
pub fn pick(extensions: &[&str]) -> impl Future<Output = Result<Vec<File>, NoDialog>> + use<> {
    let opened = open_dialog(extensions);
    async move {
        let (input, closed) = opened.ok_or(NoDialog)?;
        let outcome = JsFuture::from(closed).await;
        input.remove();
        outcome.map_err(|_| NoDialog)?;
        Ok(read_all(input.files()).await)
    }
}

/// The input that holds the choice, and a promise that is kept when the dialog closes.
fn open_dialog(extensions: &[&str]) -> Option<(HtmlInputElement, Promise)> {
    let document = web_sys::window()?.document()?;
    let input: HtmlInputElement = document.create_element("input").ok()?.unchecked_into();
    input.set_type("file");
    input.set_multiple(true);
    input.set_hidden(true);
    input.set_accept(&Vec::from_iter(extensions.iter().map(|extension| format!(".{extension}"))).join(","));
    // Safari reports no choice for an input that is not in the page.
    document.body()?.append_child(&input).ok()?;
    let closed = Promise::new(&mut |resolve, _| {
        input.set_onchange(Some(&resolve));
        input.set_oncancel(Some(&resolve));
    });
    input.click();
    Some((input, closed))
}

/// The list is copied at once, since a browser empties an event's list when its handler returns.
pub(crate) fn read_all(list: Option<FileList>) -> impl Future<Output = Vec<File>> {
    let given: Vec<_> = list
        .into_iter()
        .flat_map(|list| (0..list.length()).filter_map(move |index| list.get(index)))
        .collect();
    async move {
        let mut files = Vec::new();
        for file in given {
            files.push(File { name: file.name(), content: read(&file).await });
        }
        files
    }
}

async fn read(file: &web_sys::File) -> Result<Vec<u8>, String> {
    check_size(file.size() as u64)?;
    let buffer = JsFuture::from(file.array_buffer()).await.map_err(|_| "the browser could not read it")?;
    Ok(Uint8Array::new(&buffer).to_vec())
}
