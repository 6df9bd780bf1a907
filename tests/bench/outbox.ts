import { inTurns, type Row } from './measure.ts'
import { message, withRigs } from './rig.ts'

export function outbox(): Promise<Row[]> {
  return withRigs([100, 100], async (empty, full) => {
    const other = await full.host.createChat()
    for (const rig of [empty, full]) {
      await rig.pair()
      await rig.goOffline()
    }
    // The worst case: all wait in the chat on screen, but for one that leaves room in its queue.
    const chats = [other, ...Array(999).fill(full.chat)]
    await full.time(
      'stage',
      chats.map((chat) => ({ type: 'message.send', chat, text: message })),
    )
    await full.until('summary', ({ waiting }) => waiting === chats.length)
    await full.phone.page.getByText('969 waiting').waitFor()
    const sides = [empty, full].map((rig) => async () => (await rig.time('send', message)).shown)
    const [baseline, value] = await inTurns(25, ...sides)
    return [
      {
        measure: 'Acting with 1,000 in the outbox',
        unit: 'ms',
        value: value!,
        baseline: { name: 'an empty outbox', value: baseline! },
        target: { most: 2, ratio: true },
      },
    ]
  })
}
