// A TLS server on loopback. Its certificate is made here and trusted by no one, so a browser needs `TRUST_ANY_CERTIFICATE`.
import { generateKeyPairSync, sign, X509Certificate } from "node:crypto";
import { once } from "node:events";
import { createSecureServer } from "node:http2";
import { createServer } from "node:https";
import type { AddressInfo, Socket } from "node:net";

export type SecureProtocol = "h2" | "http/1.1";

export const TRUST_ANY_CERTIFICATE = "--ignore-certificate-errors";

function der(tag: number, ...parts: Buffer[]) {
  const body = Buffer.concat(parts);
  const { length } = body;
  const size = length < 128 ? [length] : length < 256 ? [0x81, length] : [0x82, length >> 8, length & 255];
  return Buffer.concat([Buffer.from([tag, ...size]), body]);
}

/** Node reads certificates but makes none, so this writes the smallest one that RFC 5280 allows. */
function selfSigned() {
  const { publicKey, privateKey } = generateKeyPairSync("ec", { namedCurve: "P-256" });
  const sequence = (...parts: Buffer[]) => der(0x30, ...parts);
  const oid = (hex: string) => der(0x06, Buffer.from(hex, "hex"));
  const time = (text: string) => der(0x17, Buffer.from(text));
  const ecdsaWithSha256 = sequence(oid("2a8648ce3d040302"));
  const name = sequence(der(0x31, sequence(oid("550403"), der(0x0c, Buffer.from("127.0.0.1")))));
  const serial = der(0x02, Buffer.of(1));
  const validity = sequence(time("200101000000Z"), time("491231000000Z"));
  const key = publicKey.export({ type: "spki", format: "der" });
  const signed = sequence(serial, ecdsaWithSha256, name, validity, name, key);
  const signature = der(0x03, Buffer.of(0), sign("sha256", signed, privateKey));
  return {
    cert: String(new X509Certificate(sequence(signed, ecdsaWithSha256, signature))),
    key: privateKey.export({ type: "pkcs8", format: "pem" }),
  };
}

let identity: ReturnType<typeof selfSigned>;

export async function listenSecurely(protocol: SecureProtocol, handler, port = 0) {
  identity ??= selfSigned();
  const server = protocol === "h2" ? createSecureServer(identity, handler) : createServer(identity, handler);
  const sockets = new Set<Socket>();
  server.on("connection", (socket: Socket) => sockets.add(socket.once("close", () => sockets.delete(socket))));
  await once(server.listen(port, "127.0.0.1"), "listening");
  const address = server.address() as AddressInfo;
  const dropConnections = () => sockets.forEach((socket) => socket.destroy());
  const close = () =>
    new Promise<void>((resolve) => {
      server.close(() => resolve());
      dropConnections();
    });
  return { port: address.port, origin: `https://127.0.0.1:${address.port}`, dropConnections, close };
}
