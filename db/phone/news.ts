import type { Result } from '../commands/schemas.ts'
import { isRetryable } from '../problem.ts'
import type { Sql } from '../sql.ts'
import { sqlView } from '../store/view.ts'
import { unabridged } from '../sync/abridge.ts'
import { fits, isFirst, readCopy, saveHistory, savePage, unseen } from '../sync/copy.ts'
import type { History, Page, Verdict } from '../sync/wire.ts'
import { removeDrafts } from './drafts.ts'
import { markAllRead } from './marks.ts'
import { isMiss, journalReplaced } from './outbox.ts'
import {
  eraseResults,
  readReceipt,
  saveEnding,
  waitingReceipts,
  type Ending,
  type Receipt,
} from './receipts.ts'
import type { Tally } from './tally.ts'

// What the host's word does to the phone's journal. All of it runs inside one transaction.

export function end(sql: Sql, tally: Tally, receipt: Receipt, ending: Ending): void {
  saveEnding(sql, receipt.id, ending)
  tally.settled.add(receipt.id)
  tally.outboxChanged(receipt)
  tally.refold = true
}

/** The host's receipt overrides whatever the phone believed, a refusal or a discard included. */
function accept(sql: Sql, tally: Tally, receipt: Receipt, result: Result): void {
  if (receipt.result) return
  const missed = receipt.command !== null && isMiss(sqlView(sql, new Set()), receipt.command, result)
  end(sql, tally, receipt, { state: missed ? 'missed' : 'accepted', result })
}

function tallyPage(tally: Tally, page: Page): void {
  for (const { chat } of page.tombstones) tally.transcriptChanged(chat)
  for (const rows of Object.values(page.rows))
    for (const { row } of rows) tally.rowsChanged('chat' in row ? row.chat : row.id)
  for (const chat of page.incomplete) tally.transcriptChanged(chat)
  tally.items.push(...page.rows.items.map(({ row }) => row))
  for (const { row } of page.chunks) tally.chunks.push(row)
}

/** Returns false, and does nothing, for a page that does not follow on from the phone's cursor. */
export function receivePage(sql: Sql, tally: Tally, whole: Page): boolean {
  const before = readCopy(sql)
  if (!fits(whole, before.cursor)) return false
  const page = unabridged(sql, unseen(whole, before.cursor))
  const { ended } = savePage(sql, page, before)
  for (const { chat, first } of page.tombstones) {
    if (first !== null) continue
    eraseResults(sql, chat)
    for (const key of removeDrafts(sql, 'chat', chat)) tally.drafts.add(key)
  }
  for (const { id, hash, result } of page.receipts) {
    const receipt = readReceipt(sql, id)
    if (receipt?.hash === hash) accept(sql, tally, receipt, result)
  }
  if (page.reset) {
    for (const receipt of waitingReceipts(sql))
      end(sql, tally, receipt, { state: 'aside', problem: journalReplaced })
  }
  if (isFirst(page)) {
    markAllRead(sql)
    tally.all = tally.refold = true
    return true
  }
  tallyPage(tally, page)
  const host = sqlView(sql, new Set())
  for (const run of ended)
    if (!before.ended.includes(run)) tally.rowsChanged(host.get('runs', run)?.chat ?? null)
  return true
}

export function receiveVerdict(sql: Sql, tally: Tally, verdict: Verdict): void {
  const receipt = readReceipt(sql, verdict.id)
  if (!receipt) return
  if (verdict.ok) return accept(sql, tally, receipt, verdict.result)
  const { problem } = verdict
  if (receipt.state !== 'waiting' || isRetryable(problem)) return
  end(sql, tally, receipt, { state: problem.unreadable ? 'aside' : 'refused', problem })
}

export function receiveHistory(sql: Sql, tally: Tally, history: History): void {
  const before = readCopy(sql)
  const chats = saveHistory(sql, history, before)
  if (!chats) return
  for (const chat of history.rest ? chats : [...chats, ...before.incomplete]) {
    if (history.gap.table === 'items') tally.transcriptChanged(chat)
    else tally.rowsChanged(chat)
  }
}
