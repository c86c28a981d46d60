//! The requests that go to a room's publisher, and what each needs. Both ends go by this one table.

use schemars::JsonSchema;
use serde::Deserialize;

use crate::access::Member;
use crate::publisher::{Audience, Publisher};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Need {
    /// Whoever reads the room may.
    Watch,
    Diffs,
    Steer,
    /// Only a runner takes it, from those who may steer.
    Order,
}

/// The part of a review's edit that says what it is.
#[derive(Deserialize, JsonSchema)]
struct Edit {
    action: String,
}

fn segments(path: &str) -> Vec<&str> {
    path.strip_prefix("/api/").unwrap_or_default().split('/').collect()
}

impl Need {
    /// `None` for a request that never goes to a publisher.
    pub fn of(method: &str, path: &str, body: &[u8]) -> Option<Self> {
        let is_refresh = || serde_json::from_slice(body).is_ok_and(|Edit { action }| action == "refresh");
        Some(match (method, &segments(path)[..]) {
            (
                "GET",
                ["rooms", _, "images", _] | ["rooms", _, "agents", _, "menus"] | ["tasks", _, "wait"],
            ) => Self::Watch,
            (
                "GET",
                [
                    "tasks",
                    _,
                    "review" | "changes" | "diff" | "patch" | "file" | "find" | "comments" | "removal",
                ],
            )
            | (
                "GET",
                ["tasks", _, "check"] | ["tasks", _, "check", "output"] | ["tasks", _, "operations", _],
            )
            | ("GET", ["rooms", _, "agents", _, "files"])
            | ("POST", ["tasks", _, "origin"]) => Self::Diffs,
            ("PATCH", ["tasks", _, "review"]) if is_refresh() => Self::Diffs,
            (
                "POST",
                ["rooms", _, "messages"] | ["rooms", _, "approvals" | "agents", _] | ["fleet", "stop"],
            )
            | ("POST" | "DELETE", ["rooms", _, "agents", _, "queue", _])
            | ("POST", ["tasks", _, "messages" | "archive" | "restore"])
            | ("PATCH" | "DELETE", ["tasks", _])
            | ("PATCH", ["tasks", _, "review"]) => Self::Steer,
            ("POST", ["tasks"]) | ("GET", ["rooms", _, "repository" | "models"]) => Self::Order,
            _ => return None,
        })
    }

    /// Why `member` may not, if they may not.
    pub fn refusal(self, publisher: &Publisher, member: Option<&Member>) -> Option<String> {
        let (audience, deed) = match self {
            Self::Watch => return None,
            Self::Diffs => (publisher.permissions.diffs, "read diffs"),
            Self::Steer => (publisher.permissions.steer, "approve or steer"),
            Self::Order if publisher.runner.is_some() => (publisher.permissions.steer, "start tasks"),
            Self::Order => (Audience::Nobody, "start tasks"),
        };
        (!publisher.includes(audience, member)).then(|| publisher.refusal(audience, deed))
    }
}

/// Whether a request is kept while the publisher is away. A message has its idempotency key and a request its one
/// answer, so neither can count twice. A late stop or merge would be a surprise.
pub fn can_wait(method: &str, path: &str) -> bool {
    method == "POST"
        && matches!(segments(path)[..], ["rooms" | "tasks", _, "messages"] | ["rooms", _, "approvals", _])
}
