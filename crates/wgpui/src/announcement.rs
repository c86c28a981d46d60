//! Words for a screen reader to say that need not be on screen.

use accesskit::{Live, NodeId, Role};

use crate::id::Id;

/// What was last announced.
#[derive(Default)]
pub(crate) struct Announcement {
    words: String,
    /// A new node each time, or the same words twice would be said once.
    count: u64,
}

impl Announcement {
    pub(crate) fn replace(&mut self, words: String) {
        *self = Self { words, count: self.count + 1 };
    }

    pub(crate) fn count(&self) -> u64 {
        self.count
    }

    /// Adds a live region that has no size, and returns its id.
    pub(crate) fn add_to(&self, nodes: &mut Vec<(NodeId, accesskit::Node)>) -> NodeId {
        let id = Id::new("announcements");
        let mut region = accesskit::Node::new(Role::Log);
        region.set_live(Live::Polite);
        region.set_bounds(accesskit::Rect::ZERO);
        if self.count > 0 {
            let mut label = accesskit::Node::new(Role::Label);
            label.set_value(self.words.as_str());
            label.set_bounds(accesskit::Rect::ZERO);
            region.push_child(NodeId(id.child(self.count).0));
            nodes.push((NodeId(id.child(self.count).0), label));
        }
        nodes.push((NodeId(id.0), region));
        NodeId(id.0)
    }
}
