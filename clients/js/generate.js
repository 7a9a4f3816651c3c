// Writes src/schema.ts from the server's OpenAPI document. With --check it only compares.
import { readFileSync, writeFileSync } from "node:fs";
import openapiTS, { astToString } from "openapi-typescript";

const document = new URL("../../internal/api/openapi.yaml", import.meta.url);
const target = new URL("src/schema.ts", import.meta.url);

const header = '// Code generated from the OpenAPI document by "npm run generate". DO NOT EDIT.\n\n';
const types = header + astToString(await openapiTS(document, { defaultNonNullable: false }));

if (!process.argv.includes("--check")) {
  writeFileSync(target, types);
} else if (readFileSync(target, "utf8") !== types) {
  console.error('src/schema.ts is older than the OpenAPI document. Run "make web" and commit the result.');
  process.exit(1);
}
