// The record of sign-in steps, and the failure that marks one of them.
import { BridgeError } from "../../base/errors.ts";
import { isRecord, tryParseJson } from "../../base/json.ts";
import { looksSecret, MASK, maskUrl } from "../../secrets/names.ts";
import { clip } from "../../base/text.ts";
import type { Remedy, AuthContext, TraceStep } from "../types.ts";

const MAX_STEPS = 100;
const MAX_BODY_LENGTH = 16_000;

export class SignInError extends BridgeError {
  readonly remedy: Remedy;
  /** The step that it is about, where others were tried after that. */
  step?: TraceStep;

  constructor(message: string, remedy: Remedy = {}, options?: ErrorOptions) {
    super("sign-in-failed", message, options);
    this.remedy = remedy;
  }
}

const isSecret = (name: string): boolean => name === "code" || looksSecret(name);

const maskForm = (text: string): string =>
  text.replace(/(?<=^|[?&])(\w+)=[^&]*/g, (pair, name: string) => (isSecret(name) ? `${name}=${MASK}` : pair));

/** Also hides secrets that are not held yet or never will be, by their names, in JSON that may be cut short. */
function maskBody(text: string): string {
  const json = tryParseJson(text);
  const shown = clip(isRecord(json) ? JSON.stringify(json, null, 2) : maskForm(text), MAX_BODY_LENGTH);
  return shown.replace(/"(\w+)"(\s*:\s*)"(?:[^"\\]|\\.)*"?/g, (pair, name: string, colon: string) =>
    isSecret(name) ? `"${name}"${colon}"${MASK}"` : pair,
  );
}

export function record(context: AuthContext, { request, reply, note, ...step }: TraceStep): void {
  const mask = <T extends TraceStep["reply"] & object>(message: T): T => ({
    ...message,
    body: message.body && maskBody(context.scrub(message.body)),
    headers: Object.fromEntries(
      Object.entries(message.headers ?? {}).map(([name, value]) => [
        name,
        looksSecret(name) ? MASK : context.scrub(value),
      ]),
    ),
  });
  const masked: TraceStep = {
    ...step,
    note: note && context.scrub(note),
    request: request && { ...mask(request), url: maskUrl(request.url) },
    reply: reply && mask(reply),
  };
  context.trace.value = [...context.trace.peek().slice(1 - MAX_STEPS), masked];
}

/** Changes the verdict on a step, by default the latest, once its reply has been judged. */
export function mark(
  context: AuthContext,
  outcome: TraceStep["outcome"],
  note: string,
  step = context.trace.peek().at(-1),
): void {
  context.trace.value = context.trace
    .peek()
    .map((each) => (each === step ? { ...each, outcome, note: context.scrub(note) } : each));
}

/** Ties a failure to the latest step, before the next candidate is tried. */
export function atLatestStep<E>(context: AuthContext, error: E): E {
  if (error instanceof SignInError) error.step ??= context.trace.peek().at(-1);
  return error;
}
