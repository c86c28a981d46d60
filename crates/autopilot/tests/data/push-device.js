// A browser's part of Web Push, with none of the hub's libraries.
//   node push-device.js        prints new keys
//   node push-device.js FILE   checks and decrypts the request in FILE, and prints its message and its token's claims
const crypto = require("crypto");
const ece = require("http_ece");

const curve = crypto.createECDH("prime256v1");
const bytes = (text) => Buffer.from(text, "base64url");

if (!process.argv[2]) {
  const p256dh = curve.generateKeys("base64url");
  const auth = crypto.randomBytes(16).toString("base64url");
  console.log(JSON.stringify({ p256dh, auth, private: curve.getPrivateKey("base64url") }));
} else {
  const { keys, authorization, body } = require(process.argv[2]);
  const [, header, claims, signature, hubKey] = /^vapid t=(.+)\.(.+)\.(.+), k=(.+)$/.exec(authorization);
  const [x, y] = [1, 33].map((start) => bytes(hubKey).subarray(start, start + 32).toString("base64url"));
  const key = { key: { kty: "EC", crv: "P-256", x, y }, format: "jwk", dsaEncoding: "ieee-p1363" };
  if (!crypto.verify("sha256", Buffer.from(`${header}.${claims}`), key, bytes(signature))) throw Error("bad signature");

  curve.setPrivateKey(bytes(keys.private));
  const message = ece.decrypt(Buffer.from(body), { version: "aes128gcm", privateKey: curve, authSecret: keys.auth });
  console.log(JSON.stringify({ message: JSON.parse(message), claims: JSON.parse(bytes(claims)), hub_key: hubKey }));
}
