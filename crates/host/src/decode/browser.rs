//! Has the browser decode an image, and reads its pixels back from a canvas.

use std::sync::Arc;

use js_sys::{Array, Uint8Array};
use wasm_bindgen::{JsCast, JsValue};
use wasm_bindgen_futures::JsFuture;
use web_sys::{Blob, CanvasRenderingContext2d, HtmlCanvasElement, ImageBitmap, ImageData};
use wgpui::Image;

pub(crate) async fn decode(bytes: Arc<[u8]>, longest_side: u32) -> Result<Image, String> {
    let pixels = read(&bytes, longest_side).await.map_err(|_| "it is damaged, or has too many pixels")?;
    Image::from_rgba(pixels.width(), pixels.height(), pixels.data().0).map_err(|error| error.to_string())
}

async fn read(bytes: &[u8], longest_side: u32) -> Result<ImageData, JsValue> {
    let window = web_sys::window().ok_or(JsValue::NULL)?;
    let file = Blob::new_with_u8_array_sequence(&Array::of1(&Uint8Array::from(bytes)))?;
    let bitmap: ImageBitmap =
        JsFuture::from(window.create_image_bitmap_with_blob(&file)?).await?.unchecked_into();
    let scale = (f64::from(longest_side) / f64::from(bitmap.width().max(bitmap.height()))).min(1.0);
    let [width, height] =
        [bitmap.width(), bitmap.height()].map(|side| (f64::from(side) * scale).round().max(1.0));

    let canvas: HtmlCanvasElement =
        window.document().ok_or(JsValue::NULL)?.create_element("canvas")?.unchecked_into();
    canvas.set_width(width as u32);
    canvas.set_height(height as u32);
    let context: CanvasRenderingContext2d = canvas.get_context("2d")?.ok_or(JsValue::NULL)?.unchecked_into();
    // By default a browser skips pixels as it scales down, which garbles text. web-sys has no setter for this.
    js_sys::Reflect::set(&context, &"imageSmoothingQuality".into(), &"high".into())?;
    context.draw_image_with_image_bitmap_and_dw_and_dh(&bitmap, 0.0, 0.0, width, height)?;
    bitmap.close();
    context.get_image_data(0.0, 0.0, width, height)
}
