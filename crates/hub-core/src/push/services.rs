//! The only servers that a subscription can make a hub call.

use url::Url;

use crate::error::{Error, Result};

/// The domains of the push services of Google, Mozilla, Apple and Microsoft.
const DOMAINS: [&str; 5] = [
    "fcm.googleapis.com",
    "jmt17.google.com",
    "push.services.mozilla.com",
    "push.apple.com",
    "notify.windows.com",
];
const LENGTH_LIMIT: usize = 2048;

/// `endpoint`, if it is at a known push service or at one of the origins that the hub's owner has named.
pub fn checked_endpoint(endpoint: &str, named: &[String]) -> Result<Url> {
    let url = Url::parse(endpoint).ok().filter(|url| {
        endpoint.len() <= LENGTH_LIMIT
            && url.has_host()
            && url.username().is_empty()
            && url.password().is_none()
    });
    let url = url.ok_or_else(|| {
        Error::Unusable(format!(
            "The endpoint must be a URL of at most {LENGTH_LIMIT} bytes, with no user in it."
        ))
    })?;
    let is_named =
        named.iter().any(|origin| Url::parse(origin).is_ok_and(|named| named.origin() == url.origin()));
    if is_named || is_known(&url) {
        return Ok(url);
    }
    Err(Error::Unusable(format!(
        "{} is not a push service that this hub knows. If it is one, add it to the hub's push_services.",
        url.origin().ascii_serialization()
    )))
}

fn is_known(url: &Url) -> bool {
    let is_within = |domain: &&str| {
        let rest = url.domain().and_then(|host| host.strip_suffix(domain));
        rest.is_some_and(|rest| rest.is_empty() || rest.ends_with('.'))
    };
    url.scheme() == "https" && url.port().is_none() && DOMAINS.iter().any(is_within)
}

#[cfg(test)]
mod tests {
    use super::checked_endpoint;

    #[test]
    fn only_a_push_service_or_a_named_origin_passes() {
        let named = ["https://push.example.com:8443".to_owned()];
        for (endpoint, passes) in [
            ("https://fcm.googleapis.com/fcm/send/a", true),
            ("https://updates.push.services.mozilla.com/wpush/v2/a", true),
            ("https://WEB.push.apple.com:443/a", true),
            ("https://push.example.com:8443/a", true),
            ("https://push.example.com/a", false),
            ("http://fcm.googleapis.com/a", false),
            ("https://fcm.googleapis.com:8443/a", false),
            ("https://notpush.apple.com/a", false),
            ("https://push.apple.com.example.com/a", false),
            ("https://fcm.googleapis.com@example.com/a", false),
            ("https://user@fcm.googleapis.com/a", false),
            ("data:text/plain,a", false),
            ("", false),
        ] {
            assert_eq!(checked_endpoint(endpoint, &named).is_ok(), passes, "{endpoint}");
        }
    }
}
