//! The `worker` crate has no binding for `transactionSync`, and its cursors convert every column of every row.

use js_sys::{Array, Iterator};
use wasm_bindgen::prelude::{JsValue, wasm_bindgen};

#[wasm_bindgen]
extern "C" {
    pub(super) type Storage;

    #[wasm_bindgen(method, getter)]
    pub(super) fn sql(this: &Storage) -> Sql;

    #[wasm_bindgen(method, catch, js_name = transactionSync)]
    pub(super) fn transaction_sync(
        this: &Storage,
        work: &mut dyn FnMut() -> Result<(), JsValue>,
    ) -> Result<(), JsValue>;

    pub(super) type Sql;

    #[wasm_bindgen(method, catch, variadic)]
    pub(super) fn exec(this: &Sql, statement: &str, parameters: &Array) -> Result<Cursor, JsValue>;

    pub(super) type Cursor;

    #[wasm_bindgen(method)]
    pub(super) fn raw(this: &Cursor) -> Iterator;

    #[wasm_bindgen(method, getter, js_name = rowsWritten)]
    pub(super) fn rows_written(this: &Cursor) -> u32;
}
