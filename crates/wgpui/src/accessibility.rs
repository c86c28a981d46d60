//! The frame as screen readers, and tests, see it.

use accesskit::{Action, Affine, Live, NodeId, Orientation, Role, TreeId, TreeInfo, TreeUpdate};

use crate::announcement::Announcement;
use crate::geometry::{Point, Rect};
use crate::id::Id;
use crate::offsets::ScrollOffsets;
use crate::splitter::Divider;
use crate::text::paragraph::Paragraph;
use crate::tree::{Content, Node};

const ROOT: NodeId = NodeId(0);

pub(crate) struct AccessibilityFrame<'a, Message> {
    pub root: Option<&'a Node<Message>>,
    pub menu: Option<&'a Node<Message>>,
    pub title: String,
    pub viewport: Rect,
    pub scale: f32,
    pub focused: Option<Id>,
    pub modal: Option<Id>,
    pub offsets: &'a ScrollOffsets,
    pub announcement: &'a Announcement,
}

impl<Message> AccessibilityFrame<'_, Message> {
    /// The whole tree, with bounds in logical pixels. While a modal layer is open, only that is in it.
    pub(crate) fn tree(self) -> TreeUpdate {
        let mut builder = Builder { nodes: Vec::new(), modal: self.modal, offsets: self.offsets };
        let mut children = Vec::new();
        for root in [self.root, self.menu].into_iter().flatten() {
            builder.add(root, Point::default(), self.viewport, self.modal.is_none(), &mut children);
        }
        children.push(self.announcement.add_to(&mut builder.nodes));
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

struct Builder<'a> {
    nodes: Vec<(NodeId, accesskit::Node)>,
    modal: Option<Id>,
    offsets: &'a ScrollOffsets,
}

impl Builder<'_> {
    fn add<Message>(
        &mut self,
        node: &Node<Message>,
        origin: Point,
        clip: Rect,
        reachable: bool,
        siblings: &mut Vec<NodeId>,
    ) {
        if node.semantics.decorative || node.style.fade.is_some_and(|fade| !fade.entering) {
            return;
        }
        let rect = node.rect.translate(origin);
        let visible = rect.intersection(clip);
        let reachable = reachable || self.modal == Some(node.id);
        let described = describe(node).filter(|_| reachable && !visible.is_empty());

        // A button's label says it all, so its parts are left out.
        let mut children = Vec::new();
        if node.semantics.role != Some(Role::Button) {
            let clip = if node.style.clips { visible } else { clip };
            let origin = rect.origin() - self.offsets.of(node);
            for (top, child) in node.children() {
                self.add(child, origin + Point::new(0.0, top), clip, reachable, &mut children);
            }
        }
        let Some(mut described) = described else { return siblings.append(&mut children) };
        if let Some(state) = self.offsets.scroll_box(node).filter(|state| state.range() > 0.0) {
            described.set_scroll_y(state.offset().into());
            described.set_scroll_y_min(0.0);
            described.set_scroll_y_max(state.range().into());
            described.add_action(Action::Focus);
            described.add_action(Action::ScrollUp);
            described.add_action(Action::ScrollDown);
        }
        described.set_children(children);
        self.push(node.id, described, visible, siblings);
        if let Content::Text(paragraph, _) = &node.content {
            self.add_links(node.id, paragraph, rect.origin(), clip, siblings);
        }
    }

    fn add_links(
        &mut self,
        text: Id,
        paragraph: &Paragraph,
        origin: Point,
        clip: Rect,
        siblings: &mut Vec<NodeId>,
    ) {
        for (span, line) in paragraph.span_boxes() {
            let Some(address) = span.style.link.as_deref() else { continue };
            let id = text.child(span.range.start);
            let visible = line.translate(origin).intersection(clip);
            // A link that wraps has a box on each line, and is listed once.
            if visible.is_empty() || siblings.last() == Some(&NodeId(id.0)) {
                continue;
            }
            let mut link = accesskit::Node::new(Role::Link);
            link.set_label(format!("Link: {}", &paragraph.content()[span.range.clone()]));
            link.set_url(address);
            link.add_action(Action::Click);
            link.add_action(Action::Focus);
            self.push(id, link, visible, siblings);
        }
    }

    fn push(&mut self, id: Id, mut node: accesskit::Node, visible: Rect, siblings: &mut Vec<NodeId>) {
        let Rect { x, y, .. } = visible;
        node.set_bounds(accesskit::Rect::new(
            x.into(),
            y.into(),
            visible.right().into(),
            visible.bottom().into(),
        ));
        siblings.push(NodeId(id.0));
        self.nodes.push((NodeId(id.0), node));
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
        Content::Box(_) | Content::List(_) | Content::Plot(_) | Content::Image(..) => {}
    }
    match described.role() {
        Role::Heading => described.set_level(semantics.heading_level.into()),
        Role::Menu => described.add_action(Action::Focus),
        Role::Status | Role::Alert => described.set_live(Live::Polite),
        _ => {}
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
    if semantics.is_disabled {
        described.set_disabled();
    }
    if !semantics.menu.is_empty() {
        described.add_action(Action::ShowContextMenu);
    }
    if semantics.activation().is_some() {
        described.add_action(Action::Click);
        described.add_action(Action::Focus);
    }
    if let Some(splitter) = &semantics.splitter {
        describe_divider(&mut described, splitter.divider);
    }
    Some(described)
}

fn describe_divider(node: &mut accesskit::Node, divider: Divider) {
    let is_upright = divider.side.is_horizontal();
    node.set_orientation(if is_upright { Orientation::Vertical } else { Orientation::Horizontal });
    let can_collapse = divider.is_collapsible || divider.size.is_collapsed;
    node.set_numeric_value(divider.shown.into());
    node.set_min_numeric_value(if can_collapse { 0.0 } else { divider.min.into() });
    node.set_max_numeric_value(divider.max.into());
    node.add_action(Action::Focus);
    node.add_action(Action::Increment);
    node.add_action(Action::Decrement);
    if can_collapse {
        node.add_action(Action::Click);
    }
}
