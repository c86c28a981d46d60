//! Subscribes to Web Push, which only a browser can.

use autopilot_protocol::push::Subscription;

#[cfg(target_arch = "wasm32")]
pub(crate) async fn subscribe(public_key: String) -> Result<Subscription, String> {
    use wasm_bindgen::prelude::{JsValue, wasm_bindgen};

    #[wasm_bindgen]
    extern "C" {
        /// Defined by `web/boot.js`. It gives the subscription as JSON, or fails with a sentence for the user.
        #[wasm_bindgen(js_name = autopilotSubscribe, catch)]
        async fn subscribe_in_page(public_key: &str) -> Result<JsValue, JsValue>;
    }

    let text = |value: JsValue| value.as_string().unwrap_or_else(|| format!("{value:?}"));
    let json = subscribe_in_page(&public_key).await.map(text).map_err(text)?;
    serde_json::from_str(&json)
        .map_err(|error| format!("This browser's subscription cannot be read ({error})."))
}

#[cfg(not(target_arch = "wasm32"))]
pub(crate) fn subscribe(_public_key: String) -> impl Future<Output = Result<Subscription, String>> {
    std::future::ready(Err("Only a browser can be notified while it is closed.".to_owned()))
}
