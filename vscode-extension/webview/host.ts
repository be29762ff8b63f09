/** The only module that talks to the host. Each kind of host has an entry point in `hosts/`. */
import type { ComponentType } from "preact";
import type { ViewRequest } from "../generated/ViewRequest";
import type { ViewResponse } from "../generated/ViewResponse";
import type { Action, Choices, Status, ToHost, ToWebview } from "../shared/messages";

/**
 * What the viewer needs of the page around it. A host also styles the page: it sets the colours that
 * `styles/base.css` lists, and `data-theme="light"` and `data-contrast="high"` on the body where they apply.
 */
export interface Host {
  send(message: ToHost): void;
  listen(receive: (message: ToWebview) => void): void;
  /** What `saveState` was last given, by this page or by the one before a reload. */
  savedState(): unknown;
  saveState(state: unknown): void;
  /** The actions that it can do. By default, all. */
  actions?: Action[];
  pages?: Page[];
  /** Closes a panel of the host's own. False if none is open. */
  closePanel?: () => boolean;
}

/** A view that the host adds to the five graphs. */
export interface Page {
  id: string;
  name: string;
  isOffered: () => boolean;
  Content: ComponentType;
}

export type RequestType = ViewRequest["type"];
export type Request<T extends RequestType> = Extract<ViewRequest, { type: T }>;
type Values = { [Response in ViewResponse as Response["type"]]: Response["value"] };

export interface Answer<T extends RequestType> {
  generation: number;
  value: Values[T];
}

let host: Host | undefined;
const waiting = new Map<number, (reply: Extract<ToWebview, { id: number }>) => void>();
// A page that was reloaded must not take the answers to its predecessor's requests.
let nextId = Date.now();

export function post(message: ToHost): void {
  host?.send(message);
}

export function canDo(action: Action): boolean {
  return host?.actions?.includes(action) ?? true;
}

/** Those that the host has, whether or not it offers them now. */
export function pages(): Page[] {
  return host?.pages ?? [];
}

export function closePanel(): boolean {
  return host?.closePanel?.() ?? false;
}

export function choose(choices: Partial<Choices>): void {
  post({ type: "choose", choices });
}

export function ask<T extends RequestType>(request: ViewRequest & { type: T }): Promise<Answer<T>> {
  return new Promise((resolve, reject) => {
    const id = nextId++;
    waiting.set(id, (reply) => {
      if (reply.type === "failure") reject(new Error(reply.message));
      else resolve({ generation: reply.generation, value: reply.response.value as Values[T] });
    });
    post({ type: "view", id, request });
  });
}

export function connect(
  to: Host,
  on: {
    run: (command: string) => void;
    status: (status: Status) => void;
    reveal: (row: number) => void;
    restore: (state: unknown) => void;
  },
): void {
  host = to;
  host.listen((data) => {
    if (data.type === "status") on.status(data.status);
    else if (data.type === "reveal") on.reveal(data.row);
    else if (data.type === "run") on.run(data.command);
    else if (data.type === "restore") on.restore(data.state);
    else {
      waiting.get(data.id)?.(data);
      waiting.delete(data.id);
    }
  });
}

/** Whether any request is unanswered. */
export function isWaiting(): boolean {
  return waiting.size > 0;
}
