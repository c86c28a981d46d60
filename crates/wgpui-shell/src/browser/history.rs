//! Keeps the page's address and the application's in step, so Back and links work.

use wasm_bindgen::JsValue;

use super::dom;

/// What follows the `#`, as the application wrote it.
pub(super) fn address() -> String {
    let hash = dom::window().location().hash().unwrap_or_default();
    js_sys::decode_uri(hash.trim_start_matches('#')).map(String::from).unwrap_or_default()
}

/// Shows `address`, as a new step of the history or in place of the present one.
pub(super) fn show(address: &str, is_new_step: bool) {
    let Ok(history) = dom::window().history() else { return };
    let url = format!("#{}", js_sys::encode_uri(address));
    let write = if is_new_step {
        web_sys::History::push_state_with_url
    } else {
        web_sys::History::replace_state_with_url
    };
    dom::report(write(&history, &JsValue::NULL, "", Some(&url)));
}
