//! Swaps a one-time link for a key, and finds that key again on later visits.
//!
//! The key is kept in the origin's storage. A cookie would go to every port on localhost,
//! an agent's development server included.

use autopilot_net::Client;
use autopilot_protocol::about::Capability;
use autopilot_protocol::access::Role;
use wasm_bindgen::JsValue;
use web_sys::Storage;

const KEY_ITEM: &str = "autopilot.v1.key";
const PREFIX_ITEM: &str = "autopilot.v1.prefix";
const NEW_LINK: &str = "Run autopilot serve and open the link that it prints, or ask for a new share link.";

pub(crate) struct Session {
    pub hub: Client,
    /// The room that the link leads to.
    pub room: Option<String>,
    /// It comes before the name of each stored value, so that members who share a browser share no draft.
    pub prefix: String,
}

/// What the user must do to get in.
pub(crate) enum Refusal {
    Remedy(String),
    /// The same, where the hub has a sign-in with GitHub.
    GitHub(String),
}

pub(crate) async fn sign_in() -> Result<Session, Refusal> {
    let window = web_sys::window().expect("the client runs in a page");
    let origin = window.location().origin().unwrap_or_default();
    let path = window.location().pathname().unwrap_or_default();
    // Either may be refused, and then the key lasts as long as the page.
    let this_tab = window.session_storage().ok().flatten();
    let all_tabs = window.local_storage().ok().flatten();
    let stored_key = |storage: &Option<Storage>| storage.as_ref()?.get_item(KEY_ITEM).ok()?;
    let client =
        |key: Option<&str>| Client::for_hub(&origin, key).map_err(|error| Refusal::Remedy(error.to_string()));
    let known =
        stored_key(&this_tab).or_else(|| stored_key(&all_tabs)).map(|key| client(Some(&key))).transpose()?;
    let known_prefix = if stored_key(&this_tab).is_some() { &this_tab } else { &all_tabs };
    let known_prefix =
        known_prefix.as_ref().and_then(|storage| storage.get_item(PREFIX_ITEM).ok()?).unwrap_or_default();

    let Some(token) = path.strip_prefix("/auth/") else {
        return match known {
            Some(hub) => Ok(Session { hub, room: None, prefix: known_prefix }),
            None => Err(refusal(&client(None)?, "").await),
        };
    };
    let session = match (client(None)?.claim(token).await, role(known.as_ref()).await) {
        (Ok(claim), known_role) => {
            let hub = client(Some(&claim.api_key))?;
            // Trying out a read-only link must not sign the user's other tabs down to it.
            let is_lesser = known_role.is_some() && role(Some(&hub)).await < known_role;
            if let Some(storage) = &this_tab {
                let _ = storage.remove_item(KEY_ITEM);
            }
            let storage = if is_lesser { this_tab } else { all_tabs };
            let prefix = claim.member.map(|member| format!("member.{}.", member.id)).unwrap_or_default();
            if let Some(storage) = storage {
                let _ = if prefix.is_empty() {
                    storage.remove_item(PREFIX_ITEM)
                } else {
                    storage.set_item(PREFIX_ITEM, &prefix)
                };
                let _ = storage.set_item(KEY_ITEM, &claim.api_key);
            }
            Session { hub, room: claim.room_id, prefix }
        }
        (Err(error), _) if error.is_transient() => return Err(Refusal::Remedy(error.to_string())),
        // Opening one's own link a second time is no reason to be locked out.
        (Err(_), known_role) => {
            let Some(hub) = known.filter(|_| known_role.is_some()) else {
                return Err(refusal(&client(None)?, "That link was used before, or has expired. ").await);
            };
            Session { hub, room: None, prefix: known_prefix }
        }
    };
    let _ =
        window.history().and_then(|history| history.replace_state_with_url(&JsValue::NULL, "", Some("/")));
    Ok(session)
}

async fn refusal(hub: &Client, cause: &str) -> Refusal {
    let capabilities =
        hub.about().await.map_or_else(|_| Capability::of_native_hub(), |about| about.capabilities);
    if capabilities.contains(&Capability::GithubSignIn) {
        Refusal::GitHub(format!("{cause}This team hub is for the GitHub accounts that its owner has named."))
    } else if capabilities.contains(&Capability::Machine) {
        Refusal::Remedy(format!("{cause}{NEW_LINK}"))
    } else {
        Refusal::Remedy(format!("{cause}Ask this team hub's owner for a share link."))
    }
}

/// What a client's key may do, if it is still valid.
async fn role(client: Option<&Client>) -> Option<Role> {
    client?.user(true).await.ok()?.role
}
