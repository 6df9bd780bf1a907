import { type Change, patch, put } from '../changes.ts'
import type { Item, ItemBody } from '../rows.ts'
import { type ChatState, runId } from '../state.ts'

/** The messages that this chat's present conversation has heard, oldest first. */
function heard(chat: ChatState): Item[] {
  const inEpoch = ({ fence, id }: Item) =>
    fence === null
      ? id.endsWith(`~${chat.row.epoch}`)
      : chat.view.get('runs', runId(chat.id, fence))?.epoch === chat.row.epoch
  return chat.view
    .items(chat.id, Number.MAX_SAFE_INTEGER)
    .filter(
      (item) => (item.kind === 'user' || (item.kind === 'mail' && item.state !== 'sent')) && inEpoch(item),
    )
}

function repeats(replayed: ItemBody, item: Item): boolean {
  if (replayed.kind !== 'user') return false
  if (item.kind === 'mail') return replayed.text.includes(item.mail)
  // A prompt may have had a recap in front of it, or been joined to a cancelled one.
  const [whole, text] = [replayed.text.trim(), item.text.trim()]
  // Each agent has its own way to write an image into the text.
  if (item.kind === 'user' && item.images.length > 0) return whole.includes(text)
  return whole === text || (text !== '' && (whole.endsWith(`\n${text}`) || whole.startsWith(`${text}\n`)))
}

/**
 * The part of a replayed conversation that the transcript lacks: all from the first message after the last
 * one that it has. Agents keep no ids that hold across a replay, so messages are matched by text, in order.
 */
function unseen(chat: ChatState, replay: ItemBody[]): ItemBody[] {
  let last = -1
  for (const item of heard(chat)) {
    const found = replay.findIndex((replayed, index) => index > last && repeats(replayed, item))
    if (found >= 0) last = found
  }
  const next = last < 0 ? 0 : replay.findIndex(({ kind }, index) => index > last && kind === 'user')
  return next < 0 ? [] : replay.slice(next)
}

/** Adds what was said in a terminal, or says why it could not be read. Either way the queue goes on. */
export function historyRead(
  chat: ChatState,
  read: ItemBody[] | { failure: string },
  id: string,
  now: number,
): Change[] {
  if (!chat.row.importing) return []
  const text = 'What was said in the terminal could not be read. The agent still remembers it.'
  const bodies: ItemBody[] = Array.isArray(read)
    ? unseen(chat, read)
    : [{ kind: 'notice', state: 'error', text, detail: read.failure }]
  return [
    patch('chats', chat.id, { importing: false }),
    ...bodies.map((body, n) =>
      put('items', {
        ...body,
        id: `${id}~${n}~${chat.row.epoch}`,
        chat: chat.id,
        fence: null,
        turn: null,
        at: now,
      }),
    ),
  ]
}
