import Database from 'libsql'
import type { Sql, Value } from '../../db/sql.ts'

export interface Sqlite extends Sql {
  close(): void
}

/** Opens a file, or `:memory:`. A commit returns only once it is on the disk. */
export function openSqlite(path: string): Sqlite {
  const sql = connect(path)
  try {
    sql.exec('PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; PRAGMA foreign_keys = ON')
    // On macOS a plain fsync leaves the data in the drive's cache.
    sql.exec('PRAGMA fullfsync = ON')
  } catch (error) {
    sql.close()
    throw error
  }
  return sql
}

/** A connection that has not touched its file yet. */
export function connect(path: string): Sqlite {
  const database = new Database(path)
  const statements = new Map<string, Database.Statement<[Value[]]>>()

  function prepared<T>(text: string, use: (statement: Database.Statement<[Value[]]>) => T): T {
    let statement = statements.get(text)
    if (!statement) statements.set(text, (statement = database.prepare<[Value[]]>(text)))
    try {
      return use(statement)
    } catch (error) {
      // libsql reports a statement's last failure again when it is next used.
      statements.delete(text)
      throw error
    }
  }

  return {
    exec: (script) => void database.exec(script),
    // Values go as one array: libsql would take a lone null for an object of named parameters.
    run: (text, ...values) => void prepared(text, (statement) => statement.run(values)),
    all: <Row>(text: string, ...values: Value[]) =>
      prepared(text, (statement) => statement.all(values) as Row[]),
    close() {
      statements.clear()
      if (database.open) database.close()
    },
  }
}
