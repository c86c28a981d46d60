//! The API's OpenAPI description. Its schemas come from the types that the routes read and write.

mod operation;
mod operations;

use schemars::generate::SchemaSettings;
use serde_json::{Value, json};

use self::operation::Schemas;

const DESCRIPTION: &str = "Ignore fields and kinds that you do not know. The sockets, and the proxy to a saved \
    connection, are described in docs/api.md.";

pub(crate) fn describe() -> Value {
    let settings = SchemaSettings::draft2020_12();
    let mut schemas = Schemas {
        // A type can have one form as a request and another as a reply, so only replies have names.
        requests: settings
            .clone()
            .for_deserialize()
            .with(|own| own.inline_subschemas = true)
            .into_generator(),
        replies: settings
            .for_serialize()
            .with(|own| own.definitions_path = "/components/schemas".into())
            .into_generator(),
    };
    let mut paths = json!({});
    for operation in operations::all() {
        let (method, path) = operation.route();
        paths[path][method.to_lowercase()] = operation.describe(&mut schemas);
    }
    json!({
        "openapi": "3.1.0",
        "info": {"title": "Autopilot hub", "version": env!("CARGO_PKG_VERSION"), "description": DESCRIPTION},
        "security": [{"key": []}],
        "paths": paths,
        "components": {
            "securitySchemes": {"key": {"type": "http", "scheme": "bearer"}},
            "schemas": schemas.replies.take_definitions(true),
        },
    })
}
