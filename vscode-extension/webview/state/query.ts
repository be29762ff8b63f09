import { ask, type Answer, type Request, type RequestType } from "../host";
import { results } from "./stores";

/**
 * Keeps one answer up to date. At most one request is out at a time, and of those that were wanted
 * meanwhile only the last is sent, so a fast gesture never queues work behind a slow connection.
 */
export class Query<T extends RequestType> {
  private wanted: { key: string; request: Request<T> } | null = null;
  private asked = "";
  private busy = false;

  constructor(
    private readonly deliver: (answer: Answer<T>, request: Request<T>, isLatest: boolean) => void,
  ) {}

  /** Null wants nothing, and drops the answer that is on its way. */
  want(request: Request<T> | null): void {
    this.wanted = request && { key: JSON.stringify([results.value.status?.generation, request]), request };
    if (!request) this.asked = "";
    void this.send();
  }

  private async send(): Promise<void> {
    if (this.busy || !this.wanted || this.wanted.key === this.asked) return;
    const { key, request } = this.wanted;
    this.asked = key;
    this.busy = true;
    try {
      const answer = await ask<T>(request);
      if (results.value.failure !== null) results.set({ failure: null });
      if (this.asked === key) this.deliver(answer, request, this.wanted.key === key);
    } catch (error) {
      reportFailure(error);
    }
    this.busy = false;
    await this.send();
  }
}

export function reportFailure(error: unknown): void {
  results.set({ failure: error instanceof Error ? error.message : String(error) });
}
