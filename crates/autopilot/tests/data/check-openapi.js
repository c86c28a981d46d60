// Prints how each exchange in a JSON file departs from an OpenAPI description: node check-openapi.js DESCRIPTION FILE
const Ajv = require("ajv");
const [description, exchanges] = process.argv.slice(2).map((path) => require(path));

// The description marks some unions as nullable, which the validator takes only beside a type.
const dropBareNullables = (schema) => {
  if (schema === null || typeof schema !== "object") return;
  if (schema.nullable === true && !schema.type) delete schema.nullable;
  Object.values(schema).forEach(dropBareNullables);
};
dropBareNullables(description.components.schemas);
const ajv = new Ajv({ strict: false, validateFormats: false, allErrors: true });
ajv.addSchema({ components: { schemas: description.components.schemas } }, "api");

const resolve = (node) => node?.$ref?.split("/").slice(1).reduce((within, key) => within[key], description) ?? node;
const faults = (part, value) => {
  const schema = resolve(part)?.content?.["application/json"]?.schema;
  if (!schema) return ["is not described"];
  const validate = ajv.compile(JSON.parse(JSON.stringify(schema).replaceAll('"#/', '"api#/')));
  return validate(value) ? [] : validate.errors.map((error) => `${error.instancePath} ${error.message}`);
};

for (const { method, route, parameters, request, status, response } of exchanges) {
  const operation = description.paths[route]?.[method];
  const known = operation?.parameters.map((parameter) => resolve(parameter).name) ?? [];
  const found = [
    ...parameters.filter((name) => !known.includes(name)).map((name) => `has no parameter ${name}`),
    ...(request === null ? [] : faults(operation?.requestBody, request)),
    ...faults(operation?.responses[status], response),
  ];
  found.forEach((fault) => console.log(`${method} ${route} ${status}: ${fault}`));
}
