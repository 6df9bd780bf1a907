import { setTimeout as sleep } from 'node:timers/promises'

/** Longer than any time-out or back-off in the product, so that whatever takes longer has stalled. */
const STALL_MS = 40_000

/** Waits for a condition. While it throws, as between two pages, it is not yet true. */
export async function until(what: string, isTrue: () => unknown): Promise<void> {
  let waiting = true
  const poll = async () => {
    const check = async () => isTrue()
    while (waiting && !(await check().catch(() => false))) await sleep(20)
  }
  await within(what, poll()).finally(() => (waiting = false))
}

export function within<T>(what: string, work: Promise<T>): Promise<T> {
  let timer: NodeJS.Timeout
  const late = new Promise<never>((_, reject) => {
    timer = setTimeout(() => reject(new Error(`Stalled while waiting for ${what}.`)), STALL_MS)
  })
  return Promise.race([work, late]).finally(() => clearTimeout(timer))
}
