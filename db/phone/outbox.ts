import { typedText } from '../commands/index.ts'
import type { Command, Result } from '../commands/schemas.ts'
import type { Problem } from '../problem.ts'
import type { View } from '../store/view.ts'
import type { OpenReceipt } from './receipts.ts'
import type { OutboxEntry } from './views.ts'

export const journalReplaced: Problem = {
  code: 'gone',
  detail:
    'The host’s journal was replaced or restored from a backup, so it cannot say whether this already ran.',
}

export function isUnconfirmed({ state, problem }: OpenReceipt): boolean {
  return state === 'aside' && problem?.code === journalReplaced.code
}

/** What a command names, in words. It is kept with the command, as the row may be gone by the time it is refused. */
export function subjectOf(view: View, command: Command): string | null {
  if ('question' in command) return view.get('questions', command.question)?.title ?? null
  return 'card' in command ? (view.get('cards', command.card)?.text.slice(0, 200) ?? null) : null
}

/** Whether an accepted command left undone what the person wanted, so that they must be told. */
export function isMiss(host: View, command: Command, result: Result): boolean {
  if ('stopped' in result) return result.reason === 'another_turn'
  if ('reason' in result) return result.reason === 'sent'
  if ('delivery' in result) return result.delivery === null
  if (command.type !== 'queue.resume' || !('resumed' in result)) return false
  return !result.resumed && Boolean(host.get('chats', command.chat)?.pause)
}

export function entriesOf(view: View, receipts: OpenReceipt[]): OutboxEntry[] {
  const titles = new Map<string | null, string | null>([[null, null]])
  return receipts.map(({ id, command, chat, state, at, left, subject, problem, result }) => {
    if (chat !== null && !titles.has(chat)) titles.set(chat, view.get('chats', chat)?.title ?? null)
    return {
      id,
      command,
      chat,
      chatTitle: titles.get(chat) ?? null,
      state: state as OutboxEntry['state'],
      at,
      left,
      text: typedText(command) || null,
      subject,
      problem,
      result,
    }
  })
}
