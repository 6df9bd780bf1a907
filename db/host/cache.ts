import type { Change } from '../changes.ts'
import type { Chat, Rows, Table } from '../rows.ts'
import type { View } from '../store/view.ts'

/** Keeps each chat's own row, which every command reads, and every listener again after its commit. */
export class ChatCache {
  readonly view: View
  readonly #rows = new Map<string, Chat>()

  constructor(stored: View) {
    const chat = (id: string) => {
      const row = this.#rows.get(id) ?? stored.get('chats', id)
      if (row) this.#rows.set(id, row)
      return row
    }
    this.view = {
      ...stored,
      get: <T extends Table>(table: T, id: string) =>
        table === 'chats' ? (chat(id) as Rows[T] | undefined) : stored.get(table, id),
    }
  }

  saved(change: Change, chat: string): void {
    if (change.op === 'erase' || ('table' in change && change.table === 'chats')) this.#rows.delete(chat)
  }

  rolledBack(): void {
    this.#rows.clear()
  }
}
