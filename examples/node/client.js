// A client made from recalld's proto, with no generated code. Usage: node client.js [HOST:PORT]

import { randomUUID } from "node:crypto";
import { join } from "node:path";
import { promisify } from "node:util";

import grpc from "@grpc/grpc-js";
import protoLoader from "@grpc/proto-loader";

const contract = protoLoader.loadSync("recalld/v1/recalld.proto", {
  includeDirs: [join(import.meta.dirname, "../../proto")],
  defaults: true, // An empty list of hits is then [], not undefined.
});
const { Recalld } = grpc.loadPackageDefinition(contract).recalld.v1;
const client = new Recalld(process.argv[2] ?? "127.0.0.1:7411", grpc.credentials.createInsecure(), {
  "grpc.enable_http_proxy": 0, // Memories must not pass through a web proxy unasked.
});

const headers = new grpc.Metadata();
const key = process.env.RECALLD_API_KEY;
if (key) headers.set("authorization", `Bearer ${key}`);

function call(method, request) {
  const send = promisify(client[method]).bind(client);
  return send({ team: "example", ...request }, headers, { deadline: Date.now() + 30_000 });
}

try {
  const user = "ada";
  const { action } = await call("remember", {
    memory: { text: "Staging runs Postgres 16", user, metadata: JSON.stringify({ port: 5432 }) },
    requestId: randomUUID(), // A write that is sent again with the same id is applied once.
  });
  console.log(action);

  const text = "Which database does staging use?";
  const where = JSON.stringify({ "metadata.port": { $gte: 1024 } });
  const { hits } = await call("recall", { text, k: 3, scope: { user, where } });
  for (const { score, memory } of hits) console.log(score.toFixed(2), memory.text);

  const pack = await call("context", { text, user, budget: 400 });
  console.log(pack.text);
} catch (error) {
  console.error(error.message);
  process.exitCode = 1;
} finally {
  client.close();
}
