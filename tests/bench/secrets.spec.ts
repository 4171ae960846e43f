import { expect, test } from "@playwright/test";
import fc from "fast-check";
import { maskResult } from "../../src/secrets/mask.ts";
import { joinSecrets, splitSecrets } from "../../src/ui/bench/kept-secrets.ts";
import { text } from "../support/mock-server.ts";

const bench = { server: { scrub: (value) => (value === "credential" ? "masked" : value) } } as never;

test("arguments come back whole from what is stored and what stays in memory", () => {
  const { object } = fc.letrec((tie) => ({
    object: fc.dictionary(fc.constantFrom("password", "api_key", "name", "value", "list"), tie("any"), {
      noNullPrototype: true,
    }),
    any: fc.oneof(
      { maxDepth: 3 },
      fc.constantFrom("credential", "token", "", 7, null, true),
      fc.array(tie("any"), { maxLength: 4 }),
      tie("object"),
    ),
  }));
  fc.assert(
    fc.property(object, (args) => {
      const split = splitSecrets(bench, undefined, args);
      expect(JSON.stringify(split.arguments)).not.toMatch(/credential|"(password|api_key)":("\w|7)/);
      expect(joinSecrets(split, split.values)).toEqual(args);
    }),
    { seed: 1, numRuns: 500 },
  );
});

test("a kept result holds no echo of a secret, and is otherwise as it came", () => {
  const result = {
    ...text("at https://x/?p=a%20b%26c as a b&c"),
    structuredContent: { auth: { refreshToken: "r" }, n: 1 },
  };
  expect(maskResult(result as never, ["a b&c"])).toEqual({
    ...text("at https://x/?p=•••••• as ••••••"),
    structuredContent: { auth: { refreshToken: "••••••" }, n: 1 },
  });
  const plain = text('{ "nextPageToken":"abc", "n": 1.0 }');
  expect(maskResult(plain as never, [])).toEqual(plain);
});
