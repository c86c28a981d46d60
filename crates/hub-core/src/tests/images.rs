use autopilot_protocol::agent::AgentUpdate;
use autopilot_protocol::image::ImageRef;
use autopilot_protocol::op::{CallReport, CallState};
use autopilot_protocol::queue::ImageType;
use serde_json::Value;

use super::fixture::Hub;
use crate::tunnels::Launch;
use crate::{images, tables};

#[test]
fn a_tunnels_images_are_stored_apart_and_what_is_none_is_dropped() {
    let image =
        |data: &str| ImageRef { id: "chosen".to_owned(), mime_type: ImageType::Png, data: Some(data.into()) };
    let [gif, svg] = ["R0lGODlh", "PHN2Zy8+"].map(image);
    let report = CallReport { images: vec![svg, gif.clone()], ..CallReport::default() };
    let hub = Hub::new();
    let tunnel = hub.connect("/shop", Launch::User, None);
    hub.send(
        &tunnel,
        [AgentUpdate::call("run", "call", CallState::Completed, report), AgentUpdate::Image(gif)],
    );

    let room = tunnel.agent.room;
    let records = tables::records::after(&hub.db, room, 0, 100).unwrap();
    let listed = records.iter().flat_map(|record| {
        let frame: Value = serde_json::from_str(record.frame.get()).unwrap();
        let images = frame.get("call").unwrap_or(&frame)["images"].clone();
        serde_json::from_value::<Option<Vec<ImageRef>>>(images).unwrap().unwrap_or_default()
    });
    let found: Vec<_> =
        listed.map(|image| (image.data, images::get(&hub.db, room, &image.id).unwrap())).collect();
    assert_eq!(found, vec![(None, (ImageType::Gif, b"GIF89a".to_vec())); 2]);
}
