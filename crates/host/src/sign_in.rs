//! Sends a page to its team hub's sign-in.

use autopilot_model::SignInFor;

#[cfg(target_arch = "wasm32")]
pub(crate) fn begin(purpose: SignInFor) {
    #[wasm_bindgen::prelude::wasm_bindgen]
    extern "C" {
        /// Defined by `web/boot.js`.
        #[wasm_bindgen(js_name = autopilotSignIn)]
        fn leave_for_sign_in(query: &str);
    }

    leave_for_sign_in(match purpose {
        SignInFor::Browser => "",
        SignInFor::Command => "?for=command",
    });
}

/// A window is never signed out.
#[cfg(not(target_arch = "wasm32"))]
pub(crate) fn begin(_: SignInFor) {}
