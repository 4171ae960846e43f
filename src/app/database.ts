import { openDB, type IDBPDatabase, type IDBPTransaction, type StoreNames } from "idb";
import { BridgeError, isNamed } from "../base/errors.ts";

export interface Database<S> {
  /** Opens it on first use, and again after the browser has closed it. */
  open(): Promise<IDBPDatabase<S>>;
  close(): void;
}

type Migration<S> = (db: IDBPDatabase<S>, upgrade: IDBPTransaction<S, StoreNames<S>[], "versionchange">) => unknown;

/** `migrations[n]` takes the database from version n to n + 1. One that a later release wrote is left untouched. */
export function database<S>(name: string, migrations: Migration<S>[]): Database<S> {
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
        async upgrade(db, version, _newVersion, transaction) {
          for (const migrate of migrations.slice(version)) await migrate(db, transaction);
        },
        blocking: close,
        terminated: close,
      });
    } catch (cause) {
      opening = undefined;
      if (!isNamed(cause, "VersionError")) throw cause;
      throw new BridgeError("storage", "A newer version of Gangway wrote this data. Reload the page to get it.", {
        cause,
      });
    }
  }
  return { open: () => (opening ??= connect()), close };
}
