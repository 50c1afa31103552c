// Holds GraphQL exchanges, read from stdin, against GitHub's published schema, and prints the operations that passed.
// A query must validate, and running it over its reply must give that reply back.
//
// Usage: node check_schema.js node_modules/@octokit/graphql-schema/schema.json

import assert from "node:assert";
import fs from "node:fs";
import { createRequire } from "node:module";

const schemaPath = fs.realpathSync(process.argv[2]);
const graphql = createRequire(schemaPath)("graphql");
const schema = graphql.buildClientSchema(JSON.parse(fs.readFileSync(schemaPath, "utf8")));
const rules = [...graphql.specifiedRules, graphql.NoDeprecatedCustomRule];

const passed = new Set();
for (const { request, reply } of JSON.parse(fs.readFileSync(0, "utf8"))) {
  const document = graphql.parse(request.query);
  assert.deepStrictEqual(graphql.validate(schema, document, rules).map(String), []);
  const result = graphql.executeSync({
    schema,
    document,
    operationName: request.operationName,
    variableValues: request.variables,
    rootValue: reply.data,
    fieldResolver: (parent, _arguments, _context, field) => parent[field.path.key],
  });
  assert.deepStrictEqual(JSON.parse(JSON.stringify(result)), reply);
  passed.add(request.operationName);
}
console.log([...passed].sort().join(" "));
