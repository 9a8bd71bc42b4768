import assert from "node:assert/strict";
import { Buffer } from "node:buffer";
import { createHmac } from "node:crypto";
import { test } from "node:test";
import { verifyWebhook, WebhookUsageError, WebhookVerificationError } from "watchpost-sdk";
import vectors from "../../vectors.json" with { type: "json" };

const { body, x_webhook_signature: header, secret, timestamp: now } = vectors.valid[1];
const event = JSON.parse(body);

function refused(result: Promise<unknown>, kind: new (...args: never[]) => Error, code: string, message = /./) {
  return Promise.all([assert.rejects(result, kind), assert.rejects(result, { code, message })]);
}

function sign(key: string, time: number): string {
  return `t=${time},v1=${createHmac("sha256", key).update(`${time}.${body}`).digest("hex")}`;
}

for (const vector of vectors.valid) {
  test(`accepts ${vector.name}`, async () => {
    const bytes = new TextEncoder().encode(vector.body);
    const partOfABuffer = Buffer.from(`xx${vector.body}xx`).subarray(2, -2);
    for (const raw of [vector.body, bytes, bytes.buffer, partOfABuffer]) {
      const verified = await verifyWebhook(raw, vector.x_webhook_signature, vector.secret, { now: vector.timestamp });
      assert.deepEqual(verified, JSON.parse(vector.body));
    }
  });
}

for (const vector of vectors.invalid) {
  test(`refuses ${vector.name}`, async () => {
    const result = verifyWebhook(vector.body, vector.x_webhook_signature, vector.secret, { now: vector.now });
    await refused(result, WebhookVerificationError, vector.code);
  });
}

test("allows 300 seconds either way, or what it is told", async () => {
  for (const options of [{ now: now - 300 }, { now: now + 300 }, { now: now + 900, toleranceSeconds: 900 }]) {
    assert.deepEqual(await verifyWebhook(body, header, secret, options), event);
  }
  for (const options of [{ now: now + 1, toleranceSeconds: 0 }, { now, toleranceSeconds: NaN }]) {
    await refused(verifyWebhook(body, header, secret, options), WebhookVerificationError, "timestamp_out_of_tolerance");
  }
});

test("reads the system's clock by default", async () => {
  assert.deepEqual(await verifyWebhook(body, sign(secret, Math.floor(Date.now() / 1000)), secret), event);
  const old = verifyWebhook(body, sign(secret, 1), secret);
  await refused(old, WebhookVerificationError, "timestamp_out_of_tolerance", /in the past/);
});

test("accepts any of several secrets, and one saved with a newline", async () => {
  for (const secrets of [[secret, "another"], ["another", secret], [undefined, "", secret], `${secret}\r\n`]) {
    assert.deepEqual(await verifyWebhook(body, header, secrets, { now }), event);
  }
  await refused(verifyWebhook(body, header, ["one", "two"], { now }), WebhookVerificationError, "signature_mismatch");
});

test("keeps a space that belongs to the secret", async () => {
  assert.deepEqual(await verifyWebhook(body, sign("ends in a space ", now), "ends in a space ", { now }), event);
});

test("never uses an empty key", async () => {
  for (const unset of ["", " \n", [], [undefined], undefined as never]) {
    await refused(verifyWebhook(body, sign("", now), unset, { now }), WebhookUsageError, "missing_secret");
  }
  const result = verifyWebhook(body, sign("", now), [secret, ""], { now });
  await refused(result, WebhookVerificationError, "signature_mismatch");
});

test("says why a parsed body cannot be verified", async () => {
  for (const parsed of [event, [1], undefined, 7]) {
    await refused(verifyWebhook(parsed, header, secret, { now }), WebhookUsageError, "body_not_raw", /already parsed/);
  }
});

test("takes a header as servers give it", async () => {
  assert.deepEqual(await verifyWebhook(body, [header], secret, { now }), event);
  for (const absent of [null, undefined]) {
    await refused(verifyWebhook(body, absent, secret, { now }), WebhookVerificationError, "missing_signature");
  }
});

test("returns what it verified, even if the caller reuses the buffer", async () => {
  const bytes = new TextEncoder().encode(body);
  const result = verifyWebhook(bytes, header, secret, { now });
  bytes.fill(0);
  assert.deepEqual(await result, event);
});
