//! What is asked of the hub about the week's spending.

use autopilot_model::calendar::TimeZone;
use autopilot_model::command::Command;
use autopilot_model::screens::ScreenKind;
use autopilot_model::{Launch, Model};
use autopilot_protocol::Timestamp;
use autopilot_protocol::client::FleetRequest;

const HOUR: i64 = 3_600_000;

#[test]
fn days_are_counted_by_summer_time_once_it_has_begun() {
    let offset_at = |moment: Timestamp| if moment.0 < 1_000 { HOUR } else { 2 * HOUR };
    let time_zone = Some(TimeZone { name: "Europe/Berlin".to_owned(), offset_at });
    let mut model = Model::new(Launch { utc_offset: HOUR, time_zone, ..Launch::default() });

    let effects = model.update(Command::Show(ScreenKind::Cost).into(), Timestamp(1_000));

    assert!(effects.contains(&FleetRequest::Spending(2 * HOUR).into()));
}
