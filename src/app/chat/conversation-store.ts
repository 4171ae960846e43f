// Conversations in IndexedDB. Each turn is a record that only one tab ever writes, so two tabs cannot undo each other.
import type { DBSchema } from "idb";
import { clip } from "../../base/text.ts";
import { errorCodeOf, type Delivery } from "../../bridge/call.ts";
import type { CallStep, Turn } from "../../chat/turn.ts";
import { database } from "../database.ts";

export interface Conversation {
  id: string;
  title: string;
  updatedAt: number;
}

export interface SavedTurn extends Turn {
  conversation: string;
  /** Sorts by time. */
  id: string;
}

interface Schema extends DBSchema {
  conversations: { key: string; value: Conversation };
  turns: { key: [conversation: string, id: string]; value: SavedTurn };
}

/** The turns that another tab wrote or removed. With none, it deleted the conversation. */
export interface Change {
  conversation: string;
  turns: string[];
}

const NAME = "gangway-chat";

const allOf = (conversation: string): IDBKeyRange => IDBKeyRange.bound([conversation], [conversation, []]);

/** Version 1 noted only a call's time on the network, and that only once the call had ended. */
function deliveryInVersion1({ result, ms }: CallStep): Delivery {
  if (!result) return "unknown";
  const code = errorCodeOf(result);
  if (code === "outcome-unknown" || (code === "cancelled" && ms !== undefined)) return "unknown";
  return code && (ms === undefined || code === "needs-sign-in") ? "unsent" : "answered";
}

function fromVersion1(turn: SavedTurn): SavedTurn {
  const steps = turn.steps.map((step) =>
    step.kind === "call" ? { ...step, delivery: deliveryInVersion1(step) } : step,
  );
  return { ...turn, steps };
}

export class ConversationStore {
  readonly #channel = new BroadcastChannel(NAME);
  readonly #database = database<Schema>(NAME, [
    (db) => {
      db.createObjectStore("conversations", { keyPath: "id" });
      db.createObjectStore("turns", { keyPath: ["conversation", "id"] });
    },
    async (_db, upgrade) => {
      for await (const cursor of upgrade.objectStore("turns")) await cursor.update(fromVersion1(cursor.value));
    },
  ]);

  constructor(onChange: (change: Change) => void) {
    this.#channel.onmessage = ({ data }: MessageEvent<Change>) => onChange(data);
  }

  /** The latest first. */
  async list(): Promise<Conversation[]> {
    const conversations = await (await this.#database.open()).getAll("conversations");
    return conversations.sort((a, b) => b.updatedAt - a.updatedAt);
  }

  async turns(conversation: string): Promise<SavedTurn[]> {
    return (await this.#database.open()).getAll("turns", allOf(conversation));
  }

  async turn(conversation: string, id: string): Promise<SavedTurn | undefined> {
    return (await this.#database.open()).get("turns", [conversation, id]);
  }

  /** Saves a turn that has been masked, in place of the one named by `replaces` if given. */
  async save(turn: SavedTurn, replaces?: string): Promise<void> {
    const { conversation, id, request } = turn;
    const transaction = (await this.#database.open()).transaction(["conversations", "turns"], "readwrite");
    const conversations = transaction.objectStore("conversations");
    const turns = transaction.objectStore("turns");
    // The title follows the first request, in which a secret may only now have been recognised.
    const [, firstId = id] = (await turns.getKey(allOf(conversation))) ?? [];
    const earlierTitle =
      firstId === id || firstId === replaces ? undefined : (await conversations.get(conversation))?.title;
    const title = earlierTitle ?? clip(request.text, 80).replace(/\s+/g, " ");
    await Promise.all([
      conversations.put({ id: conversation, title, updatedAt: Date.now() }),
      turns.put(turn),
      replaces && turns.delete([conversation, replaces]),
      transaction.done,
    ]);
    this.#channel.postMessage({ conversation, turns: replaces ? [replaces, id] : [id] } satisfies Change);
  }

  async delete(conversation: string): Promise<void> {
    const transaction = (await this.#database.open()).transaction(["conversations", "turns"], "readwrite");
    await Promise.all([
      transaction.objectStore("conversations").delete(conversation),
      transaction.objectStore("turns").delete(allOf(conversation)),
      transaction.done,
    ]);
    this.#channel.postMessage({ conversation, turns: [] } satisfies Change);
  }
}
