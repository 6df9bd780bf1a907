import type { Sql } from '../sql.ts'
import type { Draft } from './views.ts'

const parse = ({ data }: { data: string }) => JSON.parse(data) as Draft

export function readDrafts(sql: Sql): Draft[] {
  return sql.all<{ data: string }>('SELECT data FROM drafts').map(parse)
}

export function readDraft(sql: Sql, key: string): Draft | null {
  return sql.all<{ data: string }>('SELECT data FROM drafts WHERE key = ?', key).map(parse)[0] ?? null
}

export function writeDraft(sql: Sql, draft: Draft): void {
  sql.run('INSERT OR REPLACE INTO drafts VALUES (?, ?, ?)', draft.key, draft.id, JSON.stringify(draft))
}

/** Returns the keys of those that it removed. */
export function removeDrafts(sql: Sql, by: 'key' | 'id', value: string): string[] {
  const keys = sql.all<{ key: string }>(`SELECT key FROM drafts WHERE ${by} = ?`, value).map(({ key }) => key)
  if (keys.length > 0) sql.run(`DELETE FROM drafts WHERE ${by} = ?`, value)
  return keys
}
