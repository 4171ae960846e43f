// Which of a validator's findings are worth showing at a field.
import { valueAt } from "../../base/json.ts";
import { describeIssue, type Issue, type Verdict } from "../../schema/verdict.ts";
import type { Shape } from "./shape.ts";
import { isWithin } from "./slot.ts";
import { fits, shapeAt } from "./values.ts";

const isUnion = ({ keyword }: Issue): boolean => keyword === "anyOf" || keyword === "oneOf";

/** A union that fails has a complaint from every branch. Those about the branches that were not picked mislead. */
function isAboutAnotherBranch({ keyword, path, message }: Issue, root: Shape, value: unknown): boolean {
  const parent = shapeAt(root, value, path.slice(0, -1));
  const property = parent?.kind === "object" ? parent.properties.get(String(path.at(-1))) : undefined;
  if (keyword === "required") return !property?.required;
  if (keyword === "additionalProperties") return property !== undefined;
  const shape = shapeAt(root, value, path);
  const item = valueAt(value, path);
  if (keyword === "const" || keyword === "enum") return shape?.kind !== "choice" || fits(shape, item);
  return keyword === "type" && (shape?.kind !== "number" || !/integer|number/.test(message));
}

/** Until the person first tries to send, a field that is still blank is no error. */
export function issuesToShow(verdict: Verdict | undefined, shape: Shape, value: unknown, attempted: boolean): Issue[] {
  if (!verdict || verdict.status === "not-checked") return [];
  const all = verdict.status === "valid" ? verdict.warnings : verdict.issues;
  const unions = all.filter(isUnion);
  const inUnion = (issue: Issue): boolean => unions.some((union) => isWithin(issue.path, union.path));
  const specific = all.filter(
    (issue) => !isUnion(issue) && !(inUnion(issue) && isAboutAnotherBranch(issue, shape, value)),
  );
  // Where nothing specific is left, every branch has its say.
  const unexplained = unions.filter((union) => !specific.some((issue) => isWithin(issue.path, union.path)));
  const rest = unexplained.map((union): Issue => {
    const reasons = all.filter((issue) => !isUnion(issue) && isWithin(issue.path, union.path));
    const texts = reasons.map((issue) =>
      issue.path.length > union.path.length ? describeIssue(issue) : issue.message,
    );
    return texts.length > 0
      ? { ...union, message: `fits none of its forms: ${[...new Set(texts)].join(", or ")}` }
      : union;
  });
  const blank = (issue: Issue): boolean => isUnion(issue) || (valueAt(value, issue.path) ?? "") === "";
  const shown = [...specific, ...rest].filter((issue) => attempted || !blank(issue));
  return [...new Map(shown.map((issue) => [describeIssue(issue), issue])).values()];
}
