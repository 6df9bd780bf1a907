import initWasm from '@sqlite.org/sqlite-wasm'
import type { Sql, Value } from '../../db/sql.ts'

// sqlite-wasm through its C functions, without the checks and conversions that take most of a small query's time.

const { oo1, wasm, capi } = await initWasm()
const c = wasm.exports
const { SQLITE_ROW, SQLITE_DONE, SQLITE_TEXT, SQLITE_NULL, SQLITE_TRANSIENT } = capi
const SCRATCH_BYTES = 1 << 20
const scratch = wasm.alloc(SCRATCH_BYTES)

let heap = Buffer.alloc(0)
/** Growing the memory empties every view of it. */
const memory = () => (heap.length > 0 ? heap : (heap = Buffer.from(wasm.heap8u().buffer)))

function bind(statement: number, index: number, value: Value): void {
  if (value === null) c.sqlite3_bind_null(statement, index)
  else if (typeof value === 'number') c.sqlite3_bind_double(statement, index, value)
  else if (value.length * 3 > SCRATCH_BYTES) throw new Error('The text is too long for this binding.')
  else c.sqlite3_bind_text(statement, index, scratch, memory().write(value, scratch), SQLITE_TRANSIENT)
}

function column(statement: number, index: number): Value {
  const type = c.sqlite3_column_type(statement, index)
  if (type === SQLITE_NULL) return null
  if (type !== SQLITE_TEXT) return c.sqlite3_column_double(statement, index)
  const start = c.sqlite3_column_text(statement, index)
  return memory().toString('utf8', start, start + c.sqlite3_column_bytes(statement, index))
}

export function openLean(): Sql {
  const database = new oo1.DB(':memory:')
  database.exec('PRAGMA page_size = 1024; PRAGMA foreign_keys = ON; PRAGMA temp_store = MEMORY')
  const statements = new Map<string, { pointer: number; names: string[] }>()

  function prepare(text: string) {
    const statement = database.prepare(text)
    const prepared = {
      pointer: statement.pointer!,
      names: statement.columnCount ? statement.getColumnNames() : [],
    }
    statements.set(text, prepared)
    return prepared
  }

  function all<Row>(text: string, ...values: Value[]): Row[] {
    const { pointer, names } = statements.get(text) ?? prepare(text)
    for (let index = 0; index < values.length; index++) bind(pointer, index + 1, values[index]!)
    const rows: Row[] = []
    let code
    while ((code = c.sqlite3_step(pointer)) === SQLITE_ROW) {
      const row: Record<string, Value> = {}
      for (let index = 0; index < names.length; index++) row[names[index]!] = column(pointer, index)
      rows.push(row as Row)
    }
    c.sqlite3_reset(pointer)
    if (code !== SQLITE_DONE) throw new Error(`${capi.sqlite3_errmsg(database)} in ${text}`)
    return rows
  }

  return { exec: (script) => void database.exec(script), run: all, all }
}
