//! Hands a text to the browser as a download.

use gloo_timers::callback::Timeout;
use wasm_bindgen::JsValue;
use web_sys::{Blob, HtmlElement, Url};

use super::dom;

/// The browser reads the text some time after the click.
const KEPT_MS: u32 = 60_000;

pub(super) fn save(name: &str, text: &str) -> Result<String, String> {
    let blob = Blob::new_with_str_sequence(&js_sys::Array::of1(&JsValue::from_str(text)));
    let address =
        blob.and_then(|blob| Url::create_object_url_with_blob(&blob)).map_err(|_| "the browser refused")?;
    let link: HtmlElement = dom::create("a", "");
    dom::set_attribute(&link, "href", Some(&address));
    dom::set_attribute(&link, "download", Some(name));
    link.click();
    Timeout::new(KEPT_MS, move || dom::report(Url::revoke_object_url(&address))).forget();
    Ok(name.to_owned())
}
