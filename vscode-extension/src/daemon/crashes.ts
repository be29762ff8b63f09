export const MAX_CRASHES = 4;
const WINDOW_MS = 3 * 60_000;

/** Tells a daemon that died by accident from one that keeps dying. */
export class Crashes {
  private times: number[] = [];

  /** Notes a crash, and answers whether another start is worth trying. */
  allowRestart(now: number): boolean {
    this.times = [...this.times.filter((time) => now - time < WINDOW_MS), now];
    return this.times.length < MAX_CRASHES;
  }
}
