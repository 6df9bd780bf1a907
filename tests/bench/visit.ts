import type { Row } from './measure.ts'
import { withRigs } from './rig.ts'

export function visit(): Promise<Row[]> {
  return withRigs([100], async (rig) => {
    // Pairing also waits for the service worker, so all that it keeps for offline use is counted.
    await rig.pair()
    await rig.phone.page.evaluate('stopwatch.started')
    return [
      {
        measure: 'Bytes on the wire until a chat is usable, first visit',
        unit: 'kB',
        value: rig.proxy.bytes / 1000,
        target: { most: 650, ratio: false },
      },
    ]
  })
}
