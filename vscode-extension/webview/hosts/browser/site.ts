/** Talking to `flameline serve`. Addresses are relative, so they carry the page's token. */
import type { ComparisonStatus } from "../../../generated/ComparisonStatus";

export const LOST = "Flameline is no longer running. Start it again, and open the address that it prints.";

export interface News {
  status: ComparisonStatus;
  /** An editor started the site, and can show a file. */
  hasEditor: boolean;
}

export async function call<T>(route: string, body: unknown): Promise<T> {
  return (await (await post(route, body)).json()) as T;
}

export async function download(what: { format: string }): Promise<void> {
  const response = await post("export", what);
  const link = document.createElement("a");
  link.download = response.headers.get("content-disposition")?.split("filename=")[1] ?? "";
  link.href = URL.createObjectURL(await response.blob());
  link.click();
  URL.revokeObjectURL(link.href);
}

/** A browser allows six connections to a site, so a hidden tab gives up its own. */
export function followNews(hear: (news: News) => void, onLost: () => void): void {
  let events: EventSource | undefined;
  const connect = (): void => {
    events?.close();
    events = new EventSource("status");
    events.onerror = onLost;
    events.onmessage = ({ data }: MessageEvent<string>) => {
      hear(JSON.parse(data) as News);
      if (document.hidden) events?.close();
    };
  };
  document.addEventListener("visibilitychange", connect);
  connect();
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** Throws the server's own sentence when it refuses. */
async function post(route: string, body: unknown): Promise<Response> {
  const headers = { "content-type": "application/json" };
  const response = await fetch(route, { method: "POST", headers, body: JSON.stringify(body) }).catch(() => {
    throw new Error(LOST);
  });
  if (!response.ok) throw new Error(await response.text());
  return response;
}
