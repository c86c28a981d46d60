//! The latest answers that came with an entity tag, for conditional requests.

use std::collections::VecDeque;

use url::Url;

use super::response::Response;

const BYTE_LIMIT: usize = 32 * 1024 * 1024;
const COUNT_LIMIT: usize = 500;

/// The oldest first.
#[derive(Default)]
pub(super) struct Cache(VecDeque<(Url, Response)>);

impl Cache {
    pub(super) fn get(&self, url: &Url) -> Option<Response> {
        self.0.iter().find(|(known, _)| known == url).map(|(_, response)| response.clone())
    }

    pub(super) fn insert(&mut self, url: &Url, response: &Response) {
        self.0.retain(|(known, _)| known != url);
        if response.tag().is_some() {
            self.0.push_back((url.clone(), response.clone()));
        }
        while self.0.len() > COUNT_LIMIT || self.bytes() > BYTE_LIMIT {
            self.0.pop_front();
        }
    }

    fn bytes(&self) -> usize {
        self.0.iter().map(|(_, response)| response.body.len()).sum()
    }
}
