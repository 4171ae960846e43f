// Which of a form's values are secrets, by name or by the schema's word, and how they are kept from view and from disk.
import { isRecord, type Path } from "../../base/json.ts";
import { isMarkedSecret, isSecretEntry, MASK } from "../../secrets/names.ts";
import { childShape, type Shape } from "../../schema/form/shape.ts";
import { fits, shapeFor } from "../../schema/form/values.ts";

/**
 * A copy of the value with each secret replaced. Where `replace` gives `undefined`, the secret is left out.
 * `isKnown` names values that are secret wherever they are.
 */
export function mapSecrets(
  rootShape: Shape | undefined,
  root: unknown,
  replace: (secret: unknown, path: Path) => unknown,
  isKnown: (value: unknown) => boolean = () => false,
): unknown {
  function visit(shape: Shape | undefined, value: unknown, inherited: boolean, path: Path): unknown {
    const own = shape && shapeFor(shape, value);
    const secret = inherited || (shape !== undefined && isMarkedSecret(shape.schema));
    const child = (key: string | number, item: unknown, named: boolean): unknown =>
      visit(own && childShape(own, key), item, secret || named, [...path, key]);
    const listed = own?.kind === "choice" || own?.kind === "checklist";
    if (listed && fits(own, value)) return value;
    if (Array.isArray(value)) {
      return value.map((item, index) => child(index, item, false)).filter((item) => item !== undefined);
    }
    if (isRecord(value)) {
      const entries = Object.entries(value).map(([key, item]) => [key, child(key, item, isSecretEntry(value, key))]);
      return Object.fromEntries(entries.filter(([, item]) => item !== undefined));
    }
    const tellsNothing = value === undefined || value === null || value === "" || typeof value === "boolean";
    return !tellsNothing && (secret || isKnown(value)) ? replace(value, path) : value;
  }
  return visit(rootShape, root, false, []);
}

export function holdsSecret(shape: Shape, value: unknown): boolean {
  let found = false;
  mapSecrets(shape, value, () => (found = true));
  return found;
}

/** For a JSON editor. Each secret gets a mask of its own, so it finds its way back wherever the mask is moved. */
export function createMasks(): { hide: (secret: unknown) => string; restore: (value: unknown) => unknown } {
  const secrets = new Map<string, unknown>();
  const hide = (secret: unknown): string => {
    const mask = MASK + (secrets.size === 0 ? "" : secrets.size + 1);
    secrets.set(mask, secret);
    return mask;
  };
  const restore = (value: unknown): unknown => {
    if (Array.isArray(value)) return value.map(restore);
    if (isRecord(value)) return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, restore(item)]));
    return typeof value === "string" ? (secrets.get(value) ?? value) : value;
  };
  return { hide, restore };
}
