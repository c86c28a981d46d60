//! Finds the images in a tool's result.

use autopilot_protocol::image::ImageRef;
use autopilot_protocol::items;
use serde_json::Value;

/// The images among blocks of content, in the form of MCP or of Anthropic's API.
pub(crate) fn in_blocks(blocks: &Value) -> Vec<ImageRef> {
    let images = items(blocks).filter(|block| block["type"] == "image");
    ImageRef::all_that_fit(
        images.filter_map(|block| block["data"].as_str().or(block["source"]["data"].as_str())),
    )
}
