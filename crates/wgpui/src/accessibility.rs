//! The frame as screen readers, and tests, see it.

use accesskit::{Action, Affine, NodeId, TreeId, TreeInfo, TreeUpdate};

use crate::tree::{Content, Node};
use crate::{Id, Point, Rect, Role};

const ROOT: NodeId = NodeId(0);

pub(crate) struct Frame<'a, Message> {
    pub root: Option<&'a Node<Message>>,
    pub title: String,
    pub viewport: Rect,
    pub scale: f32,
    pub focused: Option<Id>,
    pub modal: Option<Id>,
}

impl<Message> Frame<'_, Message> {
    /// The whole tree, with bounds in logical pixels. While a modal layer is open, only that is in it.
    pub(crate) fn tree(self) -> TreeUpdate {
        let mut builder = Builder { nodes: Vec::new(), modal: self.modal };
        let mut children = Vec::new();
        if let Some(root) = self.root {
            builder.add(root, Point::default(), self.viewport, self.modal.is_none(), &mut children);
        }
        let mut window = accesskit::Node::new(Role::Window);
        window.set_label(self.title);
        window.set_transform(Affine::scale(self.scale.into()));
        window.set_children(children);
        let mut nodes = builder.nodes;
        nodes.push((ROOT, window));
        let focus =
            self.focused.map(|id| NodeId(id.0)).filter(|id| nodes.iter().any(|(known, _)| known == id));
        TreeUpdate {
            nodes,
            tree: Some(TreeInfo::new(ROOT)),
            tree_id: TreeId::ROOT,
            focus: focus.unwrap_or(ROOT),
        }
    }
}

struct Builder {
    nodes: Vec<(NodeId, accesskit::Node)>,
    modal: Option<Id>,
}

impl Builder {
    fn add<Message>(
        &mut self,
        node: &Node<Message>,
        origin: Point,
        clip: Rect,
        reachable: bool,
        siblings: &mut Vec<NodeId>,
    ) {
        if node.semantics.decorative || node.look.fade.is_some_and(|fade| !fade.entering) {
            return;
        }
        let rect = node.rect.translate(origin);
        let visible = rect.intersection(clip);
        let reachable = reachable || self.modal == Some(node.id);
        let described = describe(node).filter(|_| reachable && !visible.is_empty());

        // A button's label says it all, so its parts are left out.
        let mut children = Vec::new();
        if node.semantics.role != Some(Role::Button) {
            let clip = if node.look.clips { visible } else { clip };
            for (top, child) in node.children() {
                self.add(child, Point::new(rect.x, rect.y + top), clip, reachable, &mut children);
            }
        }
        let Some(mut described) = described else { return siblings.append(&mut children) };
        let Rect { x, y, .. } = visible;
        described.set_bounds(accesskit::Rect::new(
            x.into(),
            y.into(),
            visible.right().into(),
            visible.bottom().into(),
        ));
        described.set_children(children);
        siblings.push(NodeId(node.id.0));
        self.nodes.push((NodeId(node.id.0), described));
    }
}

fn describe<Message>(node: &Node<Message>) -> Option<accesskit::Node> {
    let semantics = &node.semantics;
    let is_text = matches!(node.content, Content::Text(..));
    let mut described = accesskit::Node::new(semantics.role.or(is_text.then_some(Role::Label))?);
    match &node.content {
        Content::Text(paragraph, _) if described.role() == Role::Label => {
            described.set_value(paragraph.content())
        }
        Content::Text(paragraph, _) => described.set_label(paragraph.content()),
        Content::Field(field, _) => {
            described.set_value(if field.is_secret {
                "*".repeat(field.value.len())
            } else {
                field.value.clone()
            });
            described.add_action(Action::Focus);
        }
        Content::Box(_) | Content::List(_) => {}
    }
    if let Some(label) = &semantics.label {
        described.set_label(label.as_str());
    }
    if let Some(expanded) = semantics.expanded {
        described.set_expanded(expanded);
    }
    if let Some(selected) = semantics.selected {
        described.set_selected(selected);
    }
    if semantics.on_activate.is_some() {
        described.add_action(Action::Click);
        described.add_action(Action::Focus);
    }
    Some(described)
}
