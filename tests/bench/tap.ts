import { inTurns, type Row } from './measure.ts'
import { message, withRigs } from './rig.ts'

export function tap(): Promise<Row[]> {
  return withRigs([100], async (rig) => {
    await rig.pair()
    await rig.goOffline()
    const bare = await rig.openBare()
    const [baseline, value] = await inTurns(
      41,
      () => bare.evaluate((text) => window.stopwatch.insert(text), message),
      async () => (await rig.time('send', message)).saved,
    )
    return [
      {
        measure: 'Tap to durable receipt on the phone',
        unit: 'ms',
        value: value!,
        baseline: { name: 'one bare durable insert', value: baseline! },
        target: { most: 3, ratio: true },
      },
    ]
  })
}
