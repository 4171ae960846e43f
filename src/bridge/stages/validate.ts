import { BridgeError } from "../../base/errors.ts";
import type { Validate } from "../../schema/verdict.ts";
import type { Stage } from "../call.ts";

export function validate(check: Validate): Stage {
  return async (call, next) => {
    if (call.skipValidation && call.caller === "person") return next(call);
    const schema = call.tool.original.inputSchema;
    let { args } = call;
    let verdict = await check(schema, args);
    if (verdict.status === "invalid") {
      const { explain, unquoteLongIntegers } = await import("../invalid-arguments.ts");
      args = unquoteLongIntegers(args, verdict.issues);
      if (args !== call.args) verdict = await check(schema, args);
      if (verdict.status === "invalid") throw new BridgeError("invalid-arguments", explain(verdict.issues, call));
    }
    if (verdict.status === "not-checked") call.record.notChecked = verdict.reason;
    return next({ ...call, args });
  };
}
