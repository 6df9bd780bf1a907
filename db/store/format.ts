import type { Sql } from '../sql.ts'

/** The format that a journal has now, which `FORMAT` may be behind or ahead of. */
export function formatOf(sql: Sql): number {
  return sql.all<{ user_version: number }>('PRAGMA user_version')[0]?.user_version ?? 0
}
