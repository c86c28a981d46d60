//! The files that fit the mention which is being typed.

use autopilot_model::composer::{ComposerMessage, FILE_LIST, FileMenu};
use wgpui::{Edges, Id, Key, LazyRow, List, Role, column, list, text};

use crate::icon::Icon;
use crate::theme::{radius, size, space};
use crate::view::{Element, Look};
use crate::widgets::{choice_row, icon, notice};

const VISIBLE_ROWS: usize = 6;
const VISIBLE_ROWS_ON_A_PHONE: usize = 4;

pub(super) fn view(menu: FileMenu<'_>, look: Look) -> Element<'static, ComposerMessage> {
    let remark = match menu {
        FileMenu::Offers { paths, selected } => return offers(paths.to_vec(), selected, look),
        FileMenu::Loading => "Listing the files…",
        FileMenu::Failed(error) => &error.message,
        FileMenu::NoMatch { is_cut: false } => "No file has these letters.",
        FileMenu::NoMatch { is_cut: true } => {
            "No file has these letters, but there are too many to search them all. Type the whole path."
        }
    };
    notice(Icon::Info, remark, look.theme.metadata()).key("no files").role(Role::Status)
}

pub(super) fn keys(menu: FileMenu<'_>) -> Vec<(Key, ComposerMessage)> {
    let mut keys = vec![(Key::Escape, ComposerMessage::CloseFiles)];
    if let FileMenu::Offers { paths, selected } = menu {
        let choose = ComposerMessage::ChooseFile(paths[selected].clone());
        keys.extend([
            (Key::Up, ComposerMessage::StepFile(-1)),
            (Key::Down, ComposerMessage::StepFile(1)),
            (Key::Enter, choose.clone()),
            (Key::Tab, choose),
        ]);
    }
    keys
}

fn offers(paths: Vec<String>, selected: usize, look: Look) -> Element<'static, ComposerMessage> {
    let theme = look.theme;
    let visible = paths.len().min(if look.is_narrow { VISIBLE_ROWS_ON_A_PHONE } else { VISIBLE_ROWS });
    let rows = List::from_fn(paths.len(), move |index| {
        LazyRow::new((paths[index].clone(), index == selected, look), file_row)
    });
    column()
        .key("files")
        .padding(Edges::all(space::XS))
        .background(theme.raised)
        .border(Edges::all(1.0), theme.hairline)
        .radius(radius::CONTROL)
        .child(column().height(visible as f32 * look.target(size::ROW)).child(list(Id::new(FILE_LIST), rows)))
}

fn file_row((path, is_selected, look): (String, bool, Look)) -> Element<'static, ComposerMessage> {
    let theme = look.theme;
    let (folder, name) = path.trim_end_matches('/').rsplit_once('/').unwrap_or(("", &path));
    choice_row(&path, is_selected, ComposerMessage::ChooseFile(path.clone()), theme)
        .height(look.target(size::ROW))
        .padding(Edges::xy(space::S, 0.0))
        .gap(space::S)
        .child(icon(Icon::File, theme.faint))
        .child(text(name, theme.control()).ellipsis())
        .child(text(folder, theme.control().color(theme.faint)).ellipsis().grow())
}
