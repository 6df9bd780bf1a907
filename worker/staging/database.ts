import { openDB, type DBSchema, type IDBPDatabase, type IDBPTransaction, type StoreNames } from 'idb'
import type { HostInfo, Paired } from '../../db/api.ts'
import type { Command } from '../../db/commands/schemas.ts'
import type { Cursor } from '../../db/sync/wire.ts'
import { scoped } from '../peers/home.ts'

export interface Staged {
  id: string
  command: Command
  /** Given by IndexedDB, and never reused. */
  order?: number
  /** The service worker has sent it, so it may have reached the host. */
  left?: boolean
  /** The service worker has had the host's answer, which the journal has yet to hear. */
  answered?: boolean
  /** It is being taken back, so the service worker must stop short of it. */
  held?: boolean
}

export interface Facts {
  device?: Paired
  hostInfo?: HostInfo
  /** The last outbox request's number. */
  number?: number
  cursor?: Cursor | null
}

interface Schema extends DBSchema {
  staged: { key: number; value: Staged; indexes: { id: string } }
  photos: { key: string; value: { blob: Blob; at: number }; indexes: { at: number } }
  facts: { key: 'facts'; value: Facts }
}

let connection: Promise<IDBPDatabase<Schema>> | null = null

function connect(): Promise<IDBPDatabase<Schema>> {
  const forget = () => (connection = null)
  connection ??= openDB<Schema>(scoped('staging'), 1, {
    upgrade(created) {
      const staged = created.createObjectStore('staged', { keyPath: 'order', autoIncrement: true })
      staged.createIndex('id', 'id', { unique: true })
      created.createObjectStore('photos').createIndex('at', 'at')
      created.createObjectStore('facts')
    },
    blocking(_current, _wanted, event) {
      if (event.target instanceof IDBDatabase) event.target.close()
      forget()
    },
    // The browser closes the connection when it evicts this origin's data.
    terminated: forget,
  }).catch((error: unknown) => {
    forget()
    throw error
  })
  return connection
}

/** Tries once more on a new connection: Safari can lose one in the background without a word. */
export async function read<Result>(
  work: (database: IDBPDatabase<Schema>) => Promise<Result>,
): Promise<Result> {
  const used = connect()
  try {
    return await work(await used)
  } catch (error) {
    if (!(error instanceof DOMException && ['InvalidStateError', 'UnknownError'].includes(error.name)))
      throw error
    if (connection === used) connection = null
    return work(await connect())
  }
}

/** One transaction, which by default is on the disk before this resolves. */
export function write<Name extends StoreNames<Schema>, Result>(
  stores: Name[],
  work: (transaction: IDBPTransaction<Schema, Name[], 'readwrite'>) => Promise<Result>,
  durability: IDBTransactionDurability = 'strict',
): Promise<Result> {
  return read(async (database) => {
    const transaction = database.transaction(stores, 'readwrite', { durability })
    const [result] = await Promise.all([work(transaction), transaction.done])
    return result
  })
}

export async function eraseStaging(): Promise<void> {
  await write(['staged', 'photos', 'facts'], (transaction) =>
    Promise.all([...transaction.objectStoreNames].map((name) => transaction.objectStore(name).clear())),
  )
}
