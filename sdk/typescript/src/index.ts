/** A delivery's body. Only a watch's webhook gets `event_id`, `watch_id`, `matched` and `subject`. */
export interface WebhookEvent<Data = unknown> {
  id: string;
  type: string;
  timestamp: string;
  data: Data;
  event_id?: string;
  watch_id?: string;
  matched?: MatchedItem[];
  subject?: Subject;
}

/** An item of a watch that an event matched. It also has its selector, unless that is a polygon. */
export interface MatchedItem extends Record<string, unknown> {
  id: string;
  label?: string;
  /** Present if the outline of a parcel or a municipality stood in for its id. */
  by?: "outline";
}

/** What a feed event is about. Above 64 KiB it is only `label`, `bbox` and `truncated`. */
export interface Subject {
  parcel_ids?: string[] | null;
  gmina_teryts?: string[] | null;
  whole_gmina?: boolean | null;
  /** GeoJSON in WGS 84. */
  geometry?: Record<string, unknown> | null;
  keys?: string[] | null;
  label?: string | null;
  /** West, south, east and north. */
  bbox?: [number, number, number, number] | null;
  truncated?: true;
}

export interface VerifyOptions {
  /** How far the signature's time may lie from `now`, either way. 300 by default. */
  toleranceSeconds?: number;
  /** Unix seconds, to use in place of the system's clock. */
  now?: number;
}

export type ErrorCode =
  | "missing_signature"
  | "malformed_signature"
  | "signature_mismatch"
  | "timestamp_out_of_tolerance"
  | "invalid_body"
  | "body_not_raw"
  | "missing_secret";

/** Any error of this module. `code` is stable, and the message holds no secret and nothing of the body. */
export class WebhookError extends Error {
  readonly code: ErrorCode;

  constructor(code: ErrorCode, message: string, options?: { cause: unknown }) {
    super(message, options);
    this.code = code;
  }
}

/** The request cannot be trusted. Answer 401. */
export class WebhookVerificationError extends WebhookError {
  override readonly name = "WebhookVerificationError";
}

/** The receiver's own code or configuration is wrong. Let it become a 500, so that Watchpost tries again. */
export class WebhookUsageError extends WebhookError {
  override readonly name = "WebhookUsageError";
}

const SIGNATURE = /^t=([0-9]{1,12}),v1=([0-9a-f]{64})$/;
const encoder = new TextEncoder();

/**
 * Checks a delivery's signature and age, and returns its parsed body.
 *
 * @param rawBody The body exactly as it arrived.
 * @param signatureHeader The value of `X-Webhook-Signature`.
 * @param secret The endpoint's secret, or several during a rotation. Unset entries are skipped.
 * @throws {WebhookVerificationError} The request is not a fresh one from Watchpost.
 * @throws {WebhookUsageError} The body was already parsed, or there is no secret.
 */
export async function verifyWebhook<Data = unknown>(
  rawBody: string | ArrayBuffer | ArrayBufferView,
  signatureHeader: string | readonly string[] | null | undefined,
  secret: string | readonly (string | null | undefined)[],
  { toleranceSeconds = 300, now = Date.now() / 1000 }: VerifyOptions = {},
): Promise<WebhookEvent<Data>> {
  const body = rawBytes(rawBody);
  const keys = keysOf(secret);
  const { timestamp, signature } = parseHeader(signatureHeader);

  const prefix = encoder.encode(`${timestamp}.`);
  const signed = new Uint8Array(prefix.length + body.length);
  signed.set(prefix);
  signed.set(body, prefix.length);
  const matches = await Promise.all(keys.map((key) => isSignedWith(key, signature, signed)));
  if (!matches.includes(true)) {
    throw new WebhookVerificationError(
      "signature_mismatch",
      "The signature does not match. Check that the secret is this endpoint's, whole, " +
        "and that the body was not parsed and written again.",
    );
  }

  // Checked after the signature, so that this error always means a replay or a wrong clock.
  const age = now - Number(timestamp);
  if (!(Math.abs(age) <= toleranceSeconds)) {
    throw new WebhookVerificationError(
      "timestamp_out_of_tolerance",
      `The signature's time is ${Math.abs(age).toFixed(0)} s in the ${age > 0 ? "past" : "future"}, ` +
        `and ${toleranceSeconds} s are allowed. The request is a replay, or this machine's clock is wrong.`,
    );
  }
  // Our own copy: the caller's buffer may have been reused while we waited.
  return parseEvent(signed.subarray(prefix.length));
}

function rawBytes(rawBody: unknown): Uint8Array {
  if (typeof rawBody === "string") return encoder.encode(rawBody);
  if (ArrayBuffer.isView(rawBody)) return new Uint8Array(rawBody.buffer, rawBody.byteOffset, rawBody.byteLength);
  // `instanceof` would miss a buffer from another realm, such as a test runner's sandbox.
  const kind = Object.prototype.toString.call(rawBody).slice("[object ".length, -1);
  if (kind === "ArrayBuffer") return new Uint8Array(rawBody as ArrayBuffer);
  throw new WebhookUsageError(
    "body_not_raw",
    `rawBody must be bytes or a string, not ${kind}. The signature covers the exact bytes that were sent, ` +
      "and an already parsed body has lost them. Pass await request.arrayBuffer(), " +
      'or in Express use express.raw({ type: "application/json" }) ahead of express.json().',
  );
}

function keysOf(secret: unknown): string[] {
  // Anyone can sign with an empty key, so an unset variable must never become one.
  const secrets = [secret].flat().filter((text): text is string => typeof text === "string" && text.trim() !== "");
  if (secrets.length === 0) {
    throw new WebhookUsageError(
      "missing_secret",
      "secret must be the endpoint's secret as a string, or an array of them.",
    );
  }
  // A secret read from a file ends in a newline, while an imported one may really end in a space.
  return [...new Set(secrets.flatMap((text) => [text, text.trim()]))];
}

function parseHeader(
  header: string | readonly string[] | null | undefined,
): { timestamp: string; signature: BufferSource } {
  if (!header) {
    throw new WebhookVerificationError("missing_signature", "The request has no X-Webhook-Signature header.");
  }
  const [, timestamp, hex] = SIGNATURE.exec(String(header).trim()) ?? [];
  if (!timestamp || !hex) {
    throw new WebhookVerificationError(
      "malformed_signature",
      "The signature must read t=<seconds>,v1=<64 hex digits>. Pass X-Webhook-Signature, not webhook-signature.",
    );
  }
  return { timestamp, signature: new Uint8Array(32).map((_, i) => parseInt(hex.slice(2 * i, 2 * i + 2), 16)) };
}

async function isSignedWith(secret: string, signature: BufferSource, signed: BufferSource): Promise<boolean> {
  const algorithm = { name: "HMAC", hash: "SHA-256" };
  const key = await crypto.subtle.importKey("raw", encoder.encode(secret), algorithm, false, ["verify"]);
  return crypto.subtle.verify(algorithm, key, signature, signed);
}

function parseEvent<Data>(body: Uint8Array): WebhookEvent<Data> {
  let event: unknown;
  try {
    event = JSON.parse(new TextDecoder("utf-8", { fatal: true }).decode(body));
  } catch (cause) {
    throw new WebhookVerificationError("invalid_body", "The body is signed, but is not JSON.", { cause });
  }
  if (typeof event !== "object" || event === null || Array.isArray(event)) {
    throw new WebhookVerificationError("invalid_body", "The body is signed, but is not a JSON object.");
  }
  return event as WebhookEvent<Data>;
}
