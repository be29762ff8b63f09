import { useLayoutEffect, useState } from "preact/hooks";

/** An immutable value, and those who want to hear when it is replaced. */
export class Store<T extends object> {
  private readonly listeners = new Set<() => void>();

  constructor(public value: T) {}

  set(changes: Partial<T>): void {
    this.value = { ...this.value, ...changes };
    for (const listener of this.listeners) listener();
  }

  /** Returns the function that unsubscribes. */
  subscribe(listener: () => void): () => void {
    this.listeners.add(listener);
    return () => this.listeners.delete(listener);
  }
}

/** The store's value, in a component that renders again when it changes. */
export function useStore<T extends object>(store: Store<T>): T {
  const [, setValue] = useState(store.value);
  useLayoutEffect(() => store.subscribe(() => setValue(store.value)), [store]);
  return store.value;
}
