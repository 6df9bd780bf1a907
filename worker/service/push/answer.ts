import { messageOf } from '../../../db/sql.ts'
import type { Question } from '../../../db/rows.ts'
import type { Verdict } from '../../../db/sync/wire.ts'
import type { PushButton } from '../../host/push/wire.ts'
import { findStaged, hostFetch, stage } from '../../staging/index.ts'
import { sendStaged, SYNC_TAG } from '../staged.ts'
import { hide, setBadge, show, type Shown } from './show.ts'

declare const self: ServiceWorkerGlobalScope & {
  registration: { sync?: { register(tag: string): Promise<void> } }
}

/** Saves a button's answer and sends it behind whatever else is staged. */
export async function press(shown: Shown, button: PushButton): Promise<void> {
  try {
    await stage(button)
  } catch (error) {
    return say(shown, `Your answer was not saved (${messageOf(error)}). Open Wilco to answer.`)
  }
  // Asked for before sending, since a stalled request can outlast the worker.
  const waking = self.registration.sync?.register(SYNC_TAG).then(() => true)
  const then = (await waking?.catch(() => false))
    ? 'It goes when your computer can be reached.'
    : 'Reopen Wilco to send it.'
  const waiting = { ...shown, buttons: [], pressed: button }
  await show({ ...waiting, body: `${button.title}: saved on this phone. ${then}` }, true)
  await reportAnswers(await sendStaged())
}

/** Ends each "saved on this phone" whose answer has gone: it leaves, or says why it did not count. */
export async function reportAnswers(verdicts: Map<string, Verdict>): Promise<void> {
  for (const notification of await self.registration.getNotifications().catch(() => [])) {
    const shown: Shown | null = notification.data
    if (!shown?.pressed) continue
    const staged = await findStaged(shown.pressed.id)
    if (staged && !staged.answered) continue
    const words = await surprise(shown, verdicts.get(shown.pressed.id))
    await (words ? say(shown, words) : hide(shown.tag))
    const open = await read<{ questions: unknown[] }>('questions')
    if (open) await setBadge(open.questions.length)
  }
}

/** Nothing if this device's answer is the one that counted. There is no verdict if a tab sent it. */
async function surprise({ question = '', device }: Shown, verdict?: Verdict): Promise<string | null> {
  if (verdict && !verdict.ok) return `Your answer was not used. ${verdict.problem.detail}`
  const now = verdict ? verdict.result : await read<Question>(`questions/${encodeURIComponent(question)}`)
  if (now && 'state' in now && now.state !== 'answered')
    return 'Your answer was not used. Open Wilco to see why.'
  return now && 'by' in now && now.by !== device ? `Already answered on ${now.by}.` : null
}

function say(shown: Shown, body: string): Promise<void> {
  return show({ ...shown, body, buttons: [], pressed: undefined })
}

function read<Answer>(path: string): Promise<Answer | null> {
  return hostFetch(path)
    .then((response) => (response.ok ? response.json() : null))
    .catch(() => null)
}
