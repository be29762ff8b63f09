/** What `flameline serve` refuses, and what it embeds. */
import { spawnSync } from "node:child_process";
import { once } from "node:events";
import { readFile, symlink } from "node:fs/promises";
import { request, type IncomingMessage } from "node:http";
import path from "node:path";
import { text } from "node:stream/consumers";
import { expect, test } from "vitest";
import { bundleBrowser } from "../../scripts/lib/bundle";
import { EMBEDDED } from "../../scripts/lib/paths";
import { flamelineBinary } from "../../scripts/lib/tools";
import { serve, SOURCE, workspace } from "../support/workspace";

/** Sends the path and the headers exactly as given. With a body, it is a POST. */
async function send(url: string, route: string, headers: Record<string, string> = {}, body?: unknown) {
  const { hostname, port } = new URL(url);
  const method = body === undefined ? "GET" : "POST";
  const sent = request({
    hostname,
    port,
    method,
    path: route,
    headers: { "content-type": "application/json", ...headers },
  });
  const [response] = (await once(sent.end(JSON.stringify(body)), "response")) as [IncomingMessage];
  return { status: response.statusCode, headers: response.headers, body: await text(response) };
}

test("the embedded viewer is what its source builds; if not, run `npm run embed`", async () => {
  const folder = await workspace();
  await bundleBrowser(folder);
  for (const file of ["viewer.js", "viewer.css"]) {
    const [built, embedded] = await Promise.all(
      [folder, EMBEDDED].map((at) => readFile(path.join(at, file), "utf8")),
    );
    expect(built === embedded, file).toBe(true);
  }
});

test("a request needs the token, a loopback host and no other origin", async () => {
  const root = await workspace();
  const [{ url }, other] = [await serve(root, "before", "after"), await serve(root, "after")];
  expect(url).toMatch(/^http:\/\/127\.0\.0\.1:\d+\/[0-9a-f]{32}\/$/);
  const { pathname, host } = new URL(url);
  const page = await send(url, pathname);
  expect([page.status, page.headers["content-security-policy"]]).toEqual([
    200,
    expect.stringContaining("default-src 'none'"),
  ]);

  for (const route of ["/", "/viewer.js", "/status", `${new URL(other.url).pathname}status`])
    expect((await send(url, route)).status, route).toBe(403);
  const status = async (headers: Record<string, string>) =>
    (await send(url, `${pathname}view`, headers, { type: "summary" })).status;
  expect(await status({ origin: `http://${host}` })).toBe(200);
  // The near end of an SSH tunnel.
  expect(await status({ host: "localhost:9", origin: "http://localhost:9" })).toBe(200);
  for (const name of ["example.test", "localhost.example.test", "example.test@localhost"])
    expect(await status({ host: name }), name).toBe(403);
  for (const origin of ["http://example.test", "null", "http://127.0.0.1:9"])
    expect(await status({ origin }), origin).toBe(403);
});

test("nothing outside the root is served, by any path or link", async () => {
  const outside = await workspace({ "secret.py": SOURCE.replace("bold", "hunter2") });
  const secret = path.join(outside, "secret.py");
  const files = [secret, `../${path.basename(outside)}/secret.py`, "link.py"];
  const root = await workspace({ odd: files.map((file) => `parse (${file}:1) 5\n`).join("") });
  await symlink(secret, path.join(root, "link.py"));
  const { url } = await serve(root, "odd", "--match", "exact");
  const { pathname } = new URL(url);
  const { generation } = JSON.parse((await send(url, `${pathname}view`, {}, { type: "summary" })).body) as {
    generation: number;
  };
  for (const [row, file] of files.entries()) {
    const { status, body } = await send(url, `${pathname}source`, {}, { generation, row });
    expect([status, body]).toEqual([409, expect.not.stringContaining("hunter2")]);
    expect((await send(url, `${pathname}edit`, {}, { file, line: 1 })).status).toBe(403);
    expect((await send(url, pathname + file)).status).toBe(404);
  }
  expect((await send(url, `${pathname}app.py`)).status).toBe(404);
});

test("bad input and a busy port end it with a reason", async () => {
  const root = await workspace();
  const { port } = new URL((await serve(root, "after")).url);
  for (const [args, reason] of [
    [["absent"], "absent: no such file"],
    [["after", "--port", port], `cannot listen on port ${port}`],
  ] as const) {
    const ended = spawnSync(flamelineBinary(), ["serve", "--no-open", ...args], {
      cwd: root,
      encoding: "utf8",
    });
    expect([ended.status, ended.stdout, ended.stderr]).toEqual([2, "", expect.stringContaining(reason)]);
  }
});
