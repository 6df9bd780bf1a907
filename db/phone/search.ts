import type { Item } from '../rows.ts'
import type { Sql } from '../sql.ts'
import { readItems } from '../store/view.ts'
import type { Overlay } from './overlay.ts'
import type { SearchHit } from './views.ts'

const WORD = /[\p{L}\p{N}\p{Co}][\p{L}\p{N}\p{Co}\p{M}]*/gu
const MOST_WORDS = 16
const BEFORE = 40
const LENGTH = 160

const fold = (word: string) => word.normalize('NFD').replace(/\p{M}/gu, '').toLowerCase()

function textOf(item: Item): string {
  return ['title' in item && item.title, 'command' in item && item.command, item.text]
    .filter(Boolean)
    .join(' ')
}

function snippet(text: string, words: string[]): SearchHit['snippet'] {
  const parts: SearchHit['snippet'] = []
  const add = (from: number, to: number, match: boolean) => {
    if (to > from) parts.push({ text: text.slice(from, to).replace(/\s+/g, ' '), match })
  }
  let start = -1
  let at = 0
  for (const { 0: found, index } of text.matchAll(WORD)) {
    if (start >= 0 && index > start + LENGTH) break
    const folded = fold(found)
    if (!words.some((word) => folded.startsWith(word))) continue
    if (start < 0) at = start = Math.max(0, index - BEFORE)
    add(at, index, false)
    at = Math.min(index + found.length, index + LENGTH)
    add(index, at, true)
  }
  const end = Math.max(at, Math.max(start, 0) + LENGTH)
  add(at, Math.min(end, text.length), false)
  const more = { text: '…', match: false }
  return [...(start > 0 ? [more] : []), ...parts, ...(end < text.length ? [more] : [])]
}

/** Items with every typed word, or a word that starts with it, newest first. */
export function search(sql: Sql, view: Overlay, text: string, limit: number): SearchHit[] {
  // Only letters and digits reach FTS5, and in quotes, so nothing typed can be taken for its syntax.
  const words = (text.match(WORD) ?? []).slice(0, MOST_WORDS)
  if (words.length === 0) return []
  const found = readItems(
    sql,
    `position IN (SELECT rowid FROM search WHERE search MATCH ? ORDER BY rowid DESC LIMIT CAST(? AS INTEGER))
     ORDER BY position DESC`,
    words.map((word) => `"${word}"*`).join(' '),
    limit,
  )
  return view.over('items', found).map((item) => ({
    chat: item.chat,
    chatTitle: view.get('chats', item.chat)?.title ?? '',
    item: item.id,
    position: item.position,
    kind: item.kind,
    at: item.at,
    snippet: snippet(textOf(item), words.map(fold)),
  }))
}
