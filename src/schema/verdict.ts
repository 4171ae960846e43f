import { formatPath, type JsonObject, type Path } from "../base/json.ts";

export interface Issue {
  /** For a missing or unexpected property, this ends in that property's name. */
  path: Path;
  /** Reads on from the path: "must be integer". */
  message: string;
  keyword: string;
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
