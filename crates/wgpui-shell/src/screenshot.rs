//! Runs an application with no display until it has settled, and takes its picture.

use futures::StreamExt;
use wgpui::{Application, Environment, Time, Ui};

use crate::host::{deliver, dispatch};
use crate::offscreen::{Image, Offscreen};
use crate::{Gpu, Host, Inbox, Incoming, ShellError};

/// The picture of `ui` once `is_settled` holds and its fonts have arrived.
pub async fn take<App: Application>(
    ui: &mut Ui<App>,
    mut host: impl Host<App>,
    mut inbox: Inbox<App::Message>,
    is_settled: impl Fn(&App) -> bool,
) -> Result<Image, ShellError> {
    let mut offscreen = Offscreen::new(Gpu::headless().await?);
    // A picture must not catch anything halfway through a fade.
    ui.set_environment(Environment { reduced_motion: true, ..ui.environment() });
    let mut font_searches = 0;
    loop {
        ui.frame(Time::now());
        font_searches += usize::from(dispatch(ui, &mut host).asked_for_fonts);
        if font_searches == 0 && is_settled(ui.app()) {
            break;
        }
        let Some(incoming) = inbox.next().await else { break };
        font_searches -= usize::from(matches!(incoming, Incoming::Fonts(_)));
        deliver(ui, incoming, Time::now());
    }
    Ok(offscreen.capture(ui).await?.0)
}

impl Image {
    /// The picture as a PNG file.
    pub fn to_png(&self) -> Result<Vec<u8>, png::EncodingError> {
        let rgb: Vec<u8> = self.rgba.chunks(4).flat_map(|pixel| &pixel[..3]).copied().collect();
        let mut file = Vec::new();
        let mut encoder = png::Encoder::new(&mut file, self.width, self.height);
        encoder.set_color(png::ColorType::Rgb);
        let mut writer = encoder.write_header()?;
        writer.write_image_data(&rgb)?;
        writer.finish()?;
        Ok(file)
    }
}
