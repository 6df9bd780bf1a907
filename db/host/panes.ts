import type { Pane } from '../changes.ts'
import type { Sql } from '../sql.ts'

export const panesSchema = `CREATE TABLE panes (name TEXT PRIMARY KEY, data TEXT NOT NULL) STRICT, WITHOUT ROWID;`

export function readPanes(sql: Sql): Map<string, Pane> {
  const rows = sql.all<{ name: string; data: string }>('SELECT name, data FROM panes')
  return new Map(rows.map(({ name, data }) => [name, JSON.parse(data) as Pane]))
}

export function savePane(sql: Sql, name: string, pane: Pane | null): void {
  if (pane) sql.run('INSERT OR REPLACE INTO panes VALUES (?, ?)', name, JSON.stringify(pane))
  else sql.run('DELETE FROM panes WHERE name = ?', name)
}
