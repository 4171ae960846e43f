const shape = (kind: string, size: string) => ({
  type: "object",
  properties: { kind: { const: kind }, [size]: { type: "number" }, label: { type: "string" } },
  required: ["kind", size],
  additionalProperties: false,
});

export const EVERY_KIND = {
  type: "object",
  $defs: {
    Node: {
      type: "object",
      properties: { leaf: { type: "string" }, next: { $ref: "#/$defs/Node" } },
    },
  },
  properties: {
    name: { type: "string", minLength: 2, description: "What to call it." },
    id: { type: "integer", minimum: 1, default: 10 },
    level: { enum: [1, "1", true] },
    note: { anyOf: [{ type: "string" }, { type: "null" }], default: null },
    password: { type: "string" },
    tags: { type: "array", items: { type: "string" } },
    days: { type: "array", items: { enum: ["mon", "tue"] } },
    limits: { type: "object", additionalProperties: { type: "integer" } },
    figure: { oneOf: [shape("circle", "radius"), shape("square", "side")] },
    tree: { $ref: "#/$defs/Node" },
    loud: { type: "boolean" },
    extra: { type: "object" },
  },
  required: ["name"],
};
