import { useSyncExternalStore } from "react";

/** A choice that this browser keeps, for all its tabs. */
export interface Preference<Value extends string> {
  get(): Value;
  set(value: Value): void;
  use(): Value;
}

function subscribe(onChange: () => void): () => void {
  addEventListener("storage", onChange);
  return () => removeEventListener("storage", onChange);
}

export function preference<Value extends string>(
  name: string,
  values: readonly Value[],
  usual: Value,
): Preference<Value> {
  const key = `erawatch-${name}`;
  const stored = (): string | null => (typeof window === "undefined" ? null : localStorage.getItem(key));
  const get = (): Value => values.find((value) => value === stored()) ?? usual;
  return {
    get,
    set(value) {
      localStorage.setItem(key, value);
      // The browser tells only the other tabs.
      dispatchEvent(new Event("storage"));
    },
    use: () => useSyncExternalStore(subscribe, get, () => usual),
  };
}
