// What Node's network errors mean.
import { messageOf } from "../base/errors.ts";

const REASONS: Record<string, string> = {
  ECONNREFUSED: "nothing is listening there",
  ENOTFOUND: "that host name does not exist",
  EAI_AGAIN: "the host name could not be looked up",
  ECONNRESET: "the connection was cut",
};

const UNTRUSTED_CERTIFICATE = /CERT|SIGNATURE/;

const errnoOf = (error: unknown): string => (error as NodeJS.ErrnoException).code ?? "";

export function networkReason(error: unknown): string {
  const errno = errnoOf(error);
  const advice = UNTRUSTED_CERTIFICATE.test(errno) ? ". To trust your own authority, set NODE_EXTRA_CA_CERTS" : "";
  return REASONS[errno] ?? (messageOf(error) || errno) + advice;
}

/** Whether an error can only have come before a connection was made. */
export function failedToConnect(error: unknown): boolean {
  const errno = errnoOf(error);
  return (
    /^(?:ECONNREFUSED|ENOTFOUND|EAI_AGAIN|UND_ERR_CONNECT_TIMEOUT)$/.test(errno) || UNTRUSTED_CERTIFICATE.test(errno)
  );
}
