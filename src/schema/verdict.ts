import { formatPath, type JsonObject, type Path } from "../base/json.ts";

export interface Issue {
  /** For a missing or unexpected property, this ends in that property's name. */
  path: Path;
  /** For people and models, never for code to match. It reads on from the path: "must be integer". */
  message: string;
  /** The schema's keyword that the value fails. */
  keyword: string;
  /** Where that keyword is `type`, the types that would do. */
  expectedTypes?: string[];
}

/** `warnings` never block a call: a server's regular expressions may mean something else in JavaScript. */
export type Verdict =
  | { status: "valid"; warnings: Issue[] }
  | { status: "invalid"; issues: Issue[] }
  | { status: "not-checked"; reason: string };

/** Never rejects. Pass the same schema object each time, and it is compiled once. */
export type Validate = (schema: JsonObject, value: unknown) => Promise<Verdict>;

export function describeIssue({ path, message }: Issue): string {
  return `${formatPath(path) || "The value"} ${message}`;
}

export function wantsNumber({ expectedTypes = [] }: Issue): boolean {
  return expectedTypes.includes("integer") || expectedTypes.includes("number");
}
