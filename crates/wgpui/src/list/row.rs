//! A row that is laid out, and can often be fitted to another width without being built again.

use std::rc::Rc;

use crate::element::Element;
use crate::flex::Constraint;
use crate::mark::ItemKey;
use crate::text::description::Text;
use crate::tree::Node;

/// An item's key, and a row of that item.
pub(crate) type RowKey = (ItemKey, usize);

pub(crate) struct LaidOutRow<Message> {
    pub node: Rc<Node<Message>>,
    /// What flexbox was given for it. There is one constraint for each node, with children before their parent.
    pub constraints: Vec<Constraint>,
    pub texts: Vec<Text>,
}

/// Lays rows out at their list's present width.
pub(crate) trait RowLayout<Message> {
    fn lay_out(&mut self, key: RowKey, element: Element<'static, Message>) -> LaidOutRow<Message>;

    /// Gives `None` if the row must be built again instead.
    fn refit(&mut self, row: LaidOutRow<Message>) -> Option<LaidOutRow<Message>>;
}
