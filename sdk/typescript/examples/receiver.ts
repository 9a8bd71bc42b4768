// A receiver that acts on each event once, however often it is delivered. It needs Node 24 or later.
//
//     WEBHOOK_SECRET=whsec_... node receiver.ts
//
// Also read: WEBHOOK_SECRET_NEXT (during a rotation), PORT (8000) and DATABASE (receiver.db).

import { createServer, type IncomingMessage } from "node:http";
import type { AddressInfo } from "node:net";
import { env, exit } from "node:process";
import { DatabaseSync } from "node:sqlite";
import { buffer } from "node:stream/consumers";
import { verifyWebhook, type WebhookEvent, WebhookVerificationError } from "watchpost-sdk";

const MAX_BODY_BYTES = 4 * 1024 * 1024;
const secrets = [env.WEBHOOK_SECRET, env.WEBHOOK_SECRET_NEXT];
if (!secrets[0]?.trim()) {
  console.error("Set WEBHOOK_SECRET to the endpoint's secret.");
  exit(1);
}

const database = new DatabaseSync(env.DATABASE ?? "receiver.db", { timeout: 5000 });
database.exec(`
  CREATE TABLE IF NOT EXISTS seen (id TEXT PRIMARY KEY);
  CREATE TABLE IF NOT EXISTS inbox (type TEXT NOT NULL, data TEXT NOT NULL);
`);

/** Your own change goes here. */
function handle(event: WebhookEvent): void {
  database.prepare("INSERT INTO inbox VALUES (?, ?)").run(event.type, JSON.stringify(event.data));
}

/** Commits the id and the change together, so that a crash leaves both or neither. False for a duplicate. */
function handleOnce(event: WebhookEvent): boolean {
  database.exec("BEGIN");
  try {
    const isNew = database.prepare("INSERT OR IGNORE INTO seen VALUES (?)").run(event.id).changes === 1;
    if (isNew) handle(event);
    database.exec("COMMIT");
    return isNew;
  } finally {
    if (database.isTransaction) database.exec("ROLLBACK");
  }
}

async function outcome(request: IncomingMessage): Promise<[status: number, text: string]> {
  const length = request.headers["content-length"];
  if (length === undefined) return [411, "Content-Length is required"];
  if (Number(length) > MAX_BODY_BYTES) return [413, "the body is too large"];
  try {
    const event = await verifyWebhook(await buffer(request), request.headers["x-webhook-signature"], secrets);
    return [200, handleOnce(event) ? "handled" : "duplicate"];
  } catch (error) {
    if (error instanceof WebhookVerificationError) return [401, error.code];
    console.error(error);
    return [500, "not stored"];
  }
}

const server = createServer(async (request, response) => {
  const [status, text] = await outcome(request);
  console.error(`${status} ${text}`);
  response.writeHead(status).end(text);
});
server.listen(Number(env.PORT ?? 8000), "127.0.0.1", () => {
  console.log(`listening on http://127.0.0.1:${(server.address() as AddressInfo).port}`);
});
