//! A repository's first page: all that the exploration found, in one column or two.

use autopilot_model::intro::State;
use autopilot_model::repository::Repository;
use autopilot_protocol::explore::Phase;
use wgpui::{Edges, Id, List, column, list, row};

use super::sections::Sections;
use crate::theme::{size, space};
use crate::view::{Element, ViewContext};

const ASIDE_WIDTH: f32 = 360.0;
const FILE_COLUMN_WIDTH: f32 = 180.0;
const MAIN: [Phase; 3] = [Phase::Metadata, Phase::Tree, Phase::Readme];
const ASIDE: [Phase; 4] = [Phase::Issues, Phase::PullRequests, Phase::Commits, Phase::Contributors];
const ONE_COLUMN: [Phase; 7] = [
    Phase::Metadata,
    Phase::Tree,
    Phase::Issues,
    Phase::PullRequests,
    Phase::Commits,
    Phase::Contributors,
    Phase::Readme,
];

pub(super) fn view<'a>(repository: &'a Repository, cx: ViewContext<'a>) -> Element<'a> {
    let look = cx.look;
    let has_failed = matches!(repository.intro.state(), State::Failed(_));
    let has_aside = cx.screen_width() >= 2.4 * ASIDE_WIDTH && !has_failed;
    let aside_width = if has_aside { ASIDE_WIDTH } else { 0.0 };
    let main_width = (cx.screen_width() - aside_width - 2.0 * space::XL).min(size::PROSE);
    let file_columns = ((main_width / FILE_COLUMN_WIDTH) as usize).max(1);
    let sections = |phases| List::from_source(Sections { repository, phases, file_columns, look });
    let main_phases: &[Phase] = match (has_failed, has_aside) {
        (true, _) => &[Phase::Metadata],
        (false, true) => &MAIN,
        (false, false) => &ONE_COLUMN,
    };

    let id = Id::new(("repository", repository.number, has_aside));
    let aside = has_aside.then(|| {
        let panel =
            column().width(ASIDE_WIDTH).border(Edges { left: 1.0, ..Edges::ZERO }, look.theme.hairline);
        panel.child(list(id.child("aside"), sections(&ASIDE)))
    });
    row()
        .key("overview")
        .grow()
        .align_stretch()
        .child(list(id, sections(main_phases).take_keys()))
        .children(aside)
}
