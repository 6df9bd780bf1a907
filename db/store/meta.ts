import type { Sql } from '../sql.ts'

export function readMeta<T>(sql: Sql, key: string): T | undefined {
  const [row] = sql.all<{ value: string }>('SELECT value FROM meta WHERE key = ?', key)
  return row && (JSON.parse(row.value) as T)
}

export function writeMeta(sql: Sql, key: string, value: unknown): void {
  sql.run(
    'INSERT INTO meta VALUES (?, ?) ON CONFLICT (key) DO UPDATE SET value = excluded.value',
    key,
    JSON.stringify(value),
  )
}
