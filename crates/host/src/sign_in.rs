//! Sends a page to its team hub's sign-in.

#[cfg(target_arch = "wasm32")]
pub(crate) fn begin() {
    #[wasm_bindgen::prelude::wasm_bindgen]
    extern "C" {
        /// Defined by `web/boot.js`.
        #[wasm_bindgen(js_name = autopilotSignIn)]
        fn leave_for_sign_in();
    }

    leave_for_sign_in();
}

/// A window is never signed out.
#[cfg(not(target_arch = "wasm32"))]
pub(crate) fn begin() {}
