import { openDB, type IDBPDatabase } from "idb";
import { BridgeError } from "../base/errors.ts";

export interface Database<S> {
  /** Opens it on first use, and again after the browser has closed it. */
  open(): Promise<IDBPDatabase<S>>;
  close(): void;
}

/** `migrations[n]` takes the database from version n to n + 1. One that a later release wrote is left untouched. */
export function database<S>(name: string, migrations: ((db: IDBPDatabase<S>) => void)[]): Database<S> {
  let opening: Promise<IDBPDatabase<S>> | undefined;
  const close = (): void => {
    opening?.then(
      (db) => db.close(),
      () => {},
    );
    opening = undefined;
  };
  async function connect(): Promise<IDBPDatabase<S>> {
    try {
      return await openDB<S>(name, migrations.length, {
        upgrade: (db, version) => migrations.slice(version).forEach((migrate) => migrate(db)),
        blocking: close,
        terminated: close,
      });
    } catch (cause) {
      opening = undefined;
      if (!(cause instanceof DOMException) || cause.name !== "VersionError") throw cause;
      throw new BridgeError("storage", "A newer version of Gangway wrote this data. Reload the page to get it.", {
        cause,
      });
    }
  }
  return { open: () => (opening ??= connect()), close };
}
