import { decodeQueryValue } from "../base/url.ts";
import { addressParts, type AddressPart } from "./address.ts";
import { isDistinctive, maskEchoes } from "./echoes.ts";
import type { SecretScope } from "./fields.ts";
import { isNamedCredential, isSelector } from "./headers.ts";
import { mask, type MaskOptions } from "./mask.ts";

/** A shorter credential would be found in ordinary results. */
const SHORTEST_CREDENTIAL = 6;
const FORMER_CREDENTIALS = 20;
const MOST_SENT = 200;

/** As it is spelled, and as the server reads it. */
const readings = (text: string): string[] => [text, decodeQueryValue(text)];

/** A part of a path may be a key or an id, which results name. Ids are in one case as a rule. */
function isCredential({ id, name, text }: AddressPart): boolean {
  const isMixedCase = /[a-z]/.test(text) && /[A-Z]/.test(text);
  return isNamedCredential(name, text) || (id.startsWith("/") && isMixedCase);
}

/**
 * The secrets that are known of one server. Its credentials are hidden from everyone. What only may be a secret, such as
 * an id in its address or a password that a call sent, is kept out of stores and logs, and a live result keeps it.
 */
export class Secrets {
  readonly #addressCredentials: string[];
  readonly #addressSuspects: AddressPart[];
  /** The newest first. */
  #credentials: string[] = [];
  #filled: string[] = [];
  /** Each with the name of its field. */
  readonly #sent = new Map<string, string>();

  constructor(address = "") {
    const keys = addressParts(address).filter(({ looksLikeKey }) => looksLikeKey);
    const credentials = keys.filter(isCredential).flatMap(({ text }) => readings(text));
    // An id in the path may be the key all the same, so the path as a whole is hidden.
    const path = keys.some(({ id }) => id.startsWith("/")) ? [new URL(address).pathname] : [];
    this.#addressCredentials = [...credentials, ...path];
    this.#addressSuspects = keys.filter(({ name, text }) => isDistinctive(text) && !isSelector(name));
  }

  /** Notes the credentials that are held now. The last few before them stay hidden too. */
  hold(credentials: readonly string[]): void {
    const recent = new Set([...credentials, ...this.#credentials]);
    this.#credentials = [...recent].slice(0, credentials.length + FORMER_CREDENTIALS);
  }

  /** Notes the arguments that the page fills in, and gives their secrets. The distinctive ones are credentials too. */
  holdFilled(value: unknown, scope: SecretScope): string[] {
    const secrets = this.noteSent(value, scope);
    const distinctive = secrets.filter((secret) => this.#sent.has(secret));
    this.#filled = [...new Set([...distinctive, ...this.#filled])].slice(0, MOST_SENT);
    return secrets;
  }

  /** For a live result or a message to the person. */
  hideCredentials<T>(value: T): T {
    return maskEchoes(value, this.#held());
  }

  /** Notes a value that is being sent, and gives its secrets. The distinctive ones are masked in later records too. */
  noteSent(value: unknown, scope?: SecretScope): string[] {
    const found: string[] = [];
    mask(value, {
      scope,
      onSecret: (secret, field, isUnmistakable) => {
        if (found.length === MOST_SENT) return;
        found.push(secret);
        this.#sent.delete(secret);
        if (isUnmistakable) this.#sent.set(secret, field);
      },
    });
    for (const oldest of [...this.#sent.keys()].slice(0, -MOST_SENT)) this.#sent.delete(oldest);
    return found;
  }

  /** Every value that must not be kept. */
  known(notSecret: readonly string[] = []): string[] {
    const sent = [...this.#sent].filter(([, field]) => !notSecret.includes(field)).map(([secret]) => secret);
    const suspects = this.#addressSuspects.filter(({ id }) => !notSecret.includes(id));
    return [...this.#held(), ...suspects.flatMap(({ text }) => readings(text)), ...sent];
  }

  /** A value as it may be stored, exported or logged. */
  mask<T>(value: T, options: MaskOptions = {}): T {
    return mask(value, { ...options, known: [...this.known(options.scope?.notSecret), ...(options.known ?? [])] });
  }

  #held(): string[] {
    return [...this.#credentials, ...this.#filled, ...this.#addressCredentials].filter(
      ({ length }) => length >= SHORTEST_CREDENTIAL,
    );
  }
}
