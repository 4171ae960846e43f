// What happy-dom imports from Node. The build points those imports here.
import { timerFunctions } from "../event-loop.ts";

export { ReadableStream } from "web-streams-polyfill";

declare global {
  interface Uint8Array {
    toBase64(): string;
  }
  interface Uint8ArrayConstructor {
    fromBase64(text: string): Uint8Array<ArrayBuffer>;
  }
}

/** The part of Buffer that happy-dom uses, on the engine's native codecs. */
class Bytes extends Uint8Array<ArrayBuffer> {
  override toString(encoding = "utf8"): string {
    return encoding === "base64" ? this.toBase64() : new TextDecoder().decode(this);
  }
}

export const Buffer = Object.defineProperties(Bytes, {
  from: {
    value(source: string | ArrayBuffer, encodingOrOffset?: string | number, length?: number) {
      if (typeof source !== "string") return new Bytes(source, encodingOrOffset as number, length);
      return new Bytes(
        (encodingOrOffset === "base64" ? Uint8Array.fromBase64(source) : new TextEncoder().encode(source)).buffer,
      );
    },
  },
  alloc: { value: (length: number) => new Bytes(new ArrayBuffer(length)) },
  isBuffer: { value: (value: unknown) => value instanceof Bytes },
  concat: {
    value(parts: Uint8Array[]) {
      const whole = new Bytes(new ArrayBuffer(parts.reduce((total, { length }) => total + length, 0)));
      let offset = 0;
      for (const part of parts) {
        whole.set(part, offset);
        offset += part.length;
      }
      return whole;
    },
  },
});

export const { URL, URLSearchParams, TextEncoder, TextDecoder, crypto: webcrypto } = globalThis;

export class Blob {}
export class Script {}
export class PerformanceEntry {}

export class PerformanceObserver {
  static supportedEntryTypes = [];
  observe(): void {}
  disconnect(): void {}
}

export const isIP = (): number => 0;

export const domainToASCII = (domain: string): string => domain;

/** happy-dom's own timers, which the page's settling does not wait for. */
export const { setTimeout, clearTimeout, setInterval, clearInterval } = timerFunctions;
export const { setTimeout: setImmediate, clearTimeout: clearImmediate } = timerFunctions;

export const process = { platform: "linux", arch: "x64" };

export default {};
