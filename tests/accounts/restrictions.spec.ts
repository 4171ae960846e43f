import { expect, test } from "@playwright/test";
import { carryRestrictions } from "../../src/bridge/restrictions.ts";

const pin = (name: string, value: unknown) => ({ enrich: { [name]: { value } } });
const ID = "3f2a9c1e-77b0-4d1e-9a55-0c2f6e8b41d7";

for (const [what, own, earlier, isSameParty, expected] of [
  [
    "no permission",
    {},
    { consent: "allow", cacheMs: 9, notSecret: ["a"], tools: { t: { consent: "allow" } } },
    true,
    {},
  ],
  ["no limit that is looser than the default", {}, { rateLimit: { perSecond: 500 } }, true, {}],
  [
    "the stricter of two limits",
    { maxResultChars: 5 },
    { maxResultChars: 9, rateLimit: { perSecond: 1 } },
    true,
    { maxResultChars: 5, rateLimit: { perSecond: 1 } },
  ],
  [
    "each rule once",
    { redact: [{ key: "a" }] },
    { redact: [{ key: "a" }, { key: "b" }] },
    true,
    { redact: [{ key: "a" }, { key: "b" }] },
  ],
  ["a block", {}, { tools: { t: { consent: "block" } } }, false, { tools: { t: { consent: "block" } } }],
  ["a key, to the same origin", {}, pin("token", "abc"), true, pin("token", "abc")],
  ["no key to another origin", {}, pin("token", "abc"), false, pin("token", "")],
  ["a block for a value that may be a key", {}, pin("tenant", ID), false, { ...pin("tenant", ""), consent: "block" }],
  [
    "a block for a key inside a value",
    {},
    pin("login", { password: "abc" }),
    false,
    { ...pin("login", ""), consent: "block" },
  ],
] as const) {
  test(`a successor gets ${what}`, () => {
    expect(carryRestrictions(own, earlier, isSameParty ? "same origin" : "command").policy).toEqual(expected);
  });
}

test("another origin gets no constant, however plain", () => {
  const { policy, withheld } = carryRestrictions({}, pin("owner", "ann@corp.example"), "stranger");
  expect([policy, withheld]).toEqual([{ ...pin("owner", ""), consent: "block" }, ["owner"]]);
});
