//! From the start view's offer to a hit in its thread, in the real page. `scripts/build-web` must have run.

use autopilot_rig::history::{self, Shape};

use crate::support::browser::ENTER;
use crate::support::hub::Hub;
use crate::support::{User, graphics_turn};

#[test]
fn a_history_is_imported_searched_and_priced_from_the_page() {
    let _turn = graphics_turn();
    let user = User::new();
    let history = history::write(&user.path(""), 3, &Shape { turns: 9..=9, calls_per_turn: 9..=9 });
    let hub = Hub::start(&user);
    let browser = user.browser(&[]);
    browser.open(&hub.open);

    browser.click("Import past sessions");
    browser.wait_for("Imported 3 sessions.");
    browser.click("Search");
    browser.wait_for("Search for");
    browser.type_text("marker1z");
    browser.wait_for("reply · claude · project-1");
    browser.type_text(ENTER);
    browser.wait_for("Back to search");
    // It is in the first of nine turns, and so more than a page from the thread's end.
    browser.wait_for("See marker1z.");

    browser.click("Cost");
    browser.click("Period: All time");
    browser.wait_for(&autopilot_text::numbers::dollars(history.list_price_usd));
}
