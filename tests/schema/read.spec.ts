import { expect, test } from "@playwright/test";
import { toConstraint } from "../../src/chat/prompt/simple-schema.ts";
import { argumentPath, argumentSchemas, hideArguments } from "../../src/schema/arguments.ts";
import { variantsOf } from "../../src/schema/flatten.ts";
import { promptSchema } from "../../src/schema/prompt-arguments.ts";
import { alternatives, childSchemas } from "../../src/schema/read.ts";
import { expandTemplate, templateVariables } from "../../src/schema/uri-template.ts";
import { schemaWords } from "../../src/schema/words.ts";

const marked = { writeOnly: true };
const holder = { properties: { a: marked } };
const ref = (name: string) => ({ $ref: `#/$defs/${name}` });
const conditional = (keyword: string, schema: unknown) => ({ if: { required: ["b"] }, [keyword]: schema });

const rows = [
  [holder, ["a"], true],
  [holder, ["constructor"], false],
  [{ patternProperties: { "^x": {}, "(a+)+$": marked } }, ["a"], true],
  [{ patternProperties: { "^x": {} }, additionalProperties: marked }, ["a"], true],
  [{ properties: { a: true }, additionalProperties: marked }, ["a"], false],
  [{ unevaluatedProperties: marked }, ["a"], true],
  [{ items: marked }, [3], true],
  [{ items: [{}, marked] }, [1], true],
  [{ items: [{}, marked] }, [0], false],
  [{ items: [{}], additionalItems: marked }, [1], true],
  [{ prefixItems: [marked], items: {} }, [0], true],
  [{ prefixItems: [{}], items: marked }, [1], true],
  [{ prefixItems: [{}], unevaluatedItems: marked }, [1], true],
  [{ contains: marked }, [1], true],
  [{ allOf: [{ anyOf: [{ oneOf: [holder] }] }] }, ["a"], true],
  [conditional("then", holder), ["a"], true],
  [conditional("else", holder), ["a"], true],
  [{ dependentSchemas: { b: holder } }, ["a"], true],
  [{ dependencies: { b: holder, c: ["b"] } }, ["a"], true],
  [{ not: holder }, ["a"], false],
  [{ ...ref("A"), $defs: { A: { anyOf: [ref("A"), { $ref: "#" }, holder] } } }, ["a"], true],
  [{ properties: { a: { $ref: "#pin" }, b: { items: { $anchor: "pin", ...marked } } } }, ["a"], true],
  [{ $ref: "#pin", definitions: { default: { $id: "#pin", ...holder } } }, ["a"], true],
  [{ $ref: "urn:x#/items", $defs: { X: { $id: "urn:x", items: holder } } }, ["a"], true],
  [{ $dynamicAnchor: "node", properties: { a: marked, b: { $dynamicRef: "#node" } } }, ["b", "a"], true],
  [{ properties: { a: marked, b: { $recursiveRef: "#" } } }, ["b", "b", "a"], true],
] as const;

for (const [root, path, reached] of rows) {
  test(`${path.join(".")} ${reached ? "is" : "is not"} marked in ${JSON.stringify(root)}`, () => {
    let schemas = alternatives(root, root);
    for (const key of path) schemas = childSchemas(schemas, key, root);
    expect(schemas.some(({ writeOnly }) => writeOnly)).toBe(reached);
  });
}

test("a long chain of references is followed to its end", () => {
  const links = Array.from({ length: 20_000 }, (_, n) => [n, ref(String(n + 1))]);
  const root = { ...ref("0"), $defs: { ...Object.fromEntries(links), 20_000: marked } };
  expect(alternatives(root, root).at(-1)).toBe(marked);
});

test("a tool takes only the arguments that it declares by name", () => {
  const open = { additionalProperties: holder, patternProperties: { ".": holder } };
  expect([argumentSchemas("a", open), argumentSchemas("x.a", open)]).toEqual([[], []]);
  const root = { ...ref("A"), $defs: { A: { properties: { "x.a": true, y: holder } } } };
  expect([argumentPath("x.a", root), argumentPath("y.a", root)]).toEqual([["x.a"], ["y", "a"]]);
  expect(argumentSchemas("y.a", root)).toEqual([marked]);
});

test("an argument is hidden wherever it is declared", () => {
  const Base = { properties: { tenant: {}, kept: {} }, required: ["tenant"] };
  for (const inputSchema of [
    { oneOf: [{ allOf: [ref("Base")] }, { allOf: [ref("Base")] }], $defs: { Base } },
    conditional("then", Base),
    { dependentSchemas: { kept: Base } },
    { ...Base, anyOf: [{ $ref: "#" }, { $ref: "#" }] },
  ]) {
    expect(argumentSchemas("tenant", inputSchema)).not.toEqual([]);
    const hidden = JSON.stringify(hideArguments({ inputSchema }, ["tenant"]));
    expect(hidden).not.toContain("tenant");
    expect(hidden).toContain("kept");
  }
});

test("hiding an argument ends where each definition uses the next twice", () => {
  const links = Array.from({ length: 60 }, (_, n) => [n, { anyOf: [ref(String(n + 1)), ref(String(n + 1))] }]);
  const inputSchema = { ...ref("0"), $defs: Object.fromEntries(links) };
  expect(JSON.stringify(hideArguments({ inputSchema }, ["a"])).length).toBeLessThan(20_000);
});

test("branches that share a definition with a union each keep their place", () => {
  const Base = { type: "object", anyOf: [{ required: ["a"] }, { required: ["b"] }] };
  const root = { oneOf: ["one", "two"].map((title) => ({ title, ...ref("Base") })), $defs: { Base } };
  expect(variantsOf(root, root).map(({ title }) => title)).toEqual(["one", "two"]);
});

test("a model is given the types that the form shows", () => {
  const properties = { a: { type: "int" }, b: { additionalProperties: { type: "str" } }, never: false };
  expect(toConstraint({ properties }).properties).toEqual({
    a: { type: "integer" },
    b: { type: "object", properties: {}, additionalProperties: { type: "string" } },
  });
});

test("search finds words behind references and in allOf, outermost first", () => {
  const Inner = { properties: { mode: { const: "defrost", description: "How." } } };
  const root = { allOf: [{ properties: { car: { $ref: "#/definitions/Inner" } } }], definitions: { Inner } };
  expect(schemaWords(root)).toEqual({ names: ["car", "mode", "defrost"], descriptions: ["How."] });
});

test("a template's variable is listed once, and is optional where its separator goes with it", () => {
  const template = "x://{a}{/b}{.c}{;d}{?a,constructor}{&e}{#f}";
  const variables = templateVariables(template).map(({ name, required }) => (required ? name : `${name}?`));
  expect(variables).toEqual(["a", "b?", "c?", "d?", "constructor?", "e?", "f?"]);
  expect(expandTemplate(template, { a: "1" })).toBe("x://1?a=1");
});

test("a prompt's malformed arguments are left out", () => {
  const prompt = { name: "p", arguments: [null, {}, { name: "a", required: true }] };
  expect(promptSchema(prompt as never)).toMatchObject({ properties: { a: { type: "string" } }, required: ["a"] });
});
