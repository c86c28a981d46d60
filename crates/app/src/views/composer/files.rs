//! The files that fit the mention which is being typed.

use autopilot_model::composer::{ComposerMessage, FILE_LIST, FileMenu};
use wgpui::{Edges, Id, Key, LazyRow, List, Role, text};

use crate::icon::Icon;
use crate::theme::{size, space};
use crate::view::{Element, Look};
use crate::widgets::{choice_row, completions, icon, notice};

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
    let count = paths.len();
    let rows = List::from_fn(count, move |index| {
        LazyRow::new((paths[index].clone(), index == selected, look), file_row)
    });
    completions(Id::new(FILE_LIST), count, rows, look).key("files")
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
