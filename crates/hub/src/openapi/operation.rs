//! One method of one path.

use autopilot_protocol::bodies::{Held, Refusal};
use schemars::{JsonSchema, Schema, SchemaGenerator};
use serde_json::{Value, json};

type SchemaOf = fn(&mut SchemaGenerator) -> Schema;

pub(super) struct Schemas {
    pub requests: SchemaGenerator,
    pub replies: SchemaGenerator,
}

enum Content {
    None,
    Json(SchemaOf),
    /// Of this media type.
    Other(&'static str),
}

struct Parameter {
    name: &'static str,
    is_required: bool,
    schema: SchemaOf,
}

pub(super) struct Operation {
    /// The method, a space and the path.
    route: &'static str,
    summary: &'static str,
    needs_key: bool,
    query: Vec<Parameter>,
    body: Option<SchemaOf>,
    status: u16,
    reply: Content,
    may_be_held: bool,
}

impl Operation {
    /// It needs a key, and answers 204.
    pub(super) fn new(route: &'static str, summary: &'static str) -> Self {
        Self {
            route,
            summary,
            needs_key: true,
            query: Vec::new(),
            body: None,
            status: 204,
            reply: Content::None,
            may_be_held: false,
        }
    }

    pub(super) fn keyless(self) -> Self {
        Self { needs_key: false, ..self }
    }

    pub(super) fn optional<T: JsonSchema>(self, names: &[&'static str]) -> Self {
        self.parameters::<T>(names, false)
    }

    pub(super) fn required<T: JsonSchema>(self, names: &[&'static str]) -> Self {
        self.parameters::<T>(names, true)
    }

    fn parameters<T: JsonSchema>(mut self, names: &[&'static str], is_required: bool) -> Self {
        let schema: SchemaOf = SchemaGenerator::subschema_for::<T>;
        self.query.extend(names.iter().map(|name| Parameter { name, is_required, schema }));
        self
    }

    pub(super) fn takes<T: JsonSchema>(self) -> Self {
        Self { body: Some(SchemaGenerator::subschema_for::<T>), ..self }
    }

    pub(super) fn gives<T: JsonSchema>(self) -> Self {
        Self { status: 200, reply: Content::Json(SchemaGenerator::subschema_for::<T>), ..self }
    }

    pub(super) fn creates<T: JsonSchema>(self) -> Self {
        Self { status: 201, ..self.gives::<T>() }
    }

    pub(super) fn sends(self, media_type: &'static str) -> Self {
        Self { status: 200, reply: Content::Other(media_type), ..self }
    }

    /// It answers 202 while the machine that must act on it is away.
    pub(super) fn may_be_held(self) -> Self {
        Self { may_be_held: true, ..self }
    }

    pub(super) fn route(&self) -> (&'static str, &'static str) {
        self.route.split_once(' ').unwrap_or_default()
    }

    pub(super) fn describe(&self, schemas: &mut Schemas) -> Value {
        let mut described = json!({
            "summary": self.summary,
            "parameters": self.describe_parameters(&mut schemas.requests),
            "responses": self.describe_responses(&mut schemas.replies),
        });
        if let Some(body) = self.body {
            let content = json!({"application/json": {"schema": body(&mut schemas.requests)}});
            described["requestBody"] = json!({"required": true, "content": content});
        }
        if !self.needs_key {
            described["security"] = json!([]);
        }
        described
    }

    fn describe_parameters(&self, schemas: &mut SchemaGenerator) -> Vec<Value> {
        let in_path = self.route.split('/').filter_map(|part| part.strip_prefix('{')?.strip_suffix('}'));
        let in_path = in_path
            .map(|name| json!({"name": name, "in": "path", "required": true, "schema": {"type": "string"}}));
        let in_query = self.query.iter().map(|Parameter { name, is_required, schema }| {
            json!({"name": name, "in": "query", "required": is_required, "schema": schema(schemas)})
        });
        in_path.chain(in_query).collect()
    }

    fn describe_responses(&self, schemas: &mut SchemaGenerator) -> Value {
        let of_json = |description: &str, schema: Schema| json!({"description": description, "content": {"application/json": {"schema": schema}}});
        let success = match self.reply {
            Content::None => json!({"description": "Done."}),
            Content::Json(schema) => of_json("Done.", schema(schemas)),
            Content::Other(media_type) => json!({"description": "Done.", "content": {media_type: {}}}),
        };
        let mut refusal = of_json("Refused, with the cause.", schemas.subschema_for::<Refusal>());
        // A path that no route has.
        refusal["content"]["text/plain"] = json!({});
        let mut responses = json!({self.status.to_string(): success, "4XX": refusal});
        responses["502"] = of_json("Another server failed.", schemas.subschema_for::<Refusal>());
        if self.may_be_held {
            responses["202"] = of_json("Kept until it can be passed on.", schemas.subschema_for::<Held>());
        }
        responses
    }
}
