import { createEffect, createMemo, createSignal, type Accessor } from 'solid-js'

/** Longer than the gap of any double tap. */
const settleMs = 500

/**
 * False for a moment after mounting and whenever `place` changes. A question's buttons wait for it, so a
 * tap that was meant for whatever stood there before cannot answer.
 */
export function createSteady(place: Accessor<string>): Accessor<boolean> {
  const named = createMemo(place)
  // A new object for each move, so that going away and back counts too.
  const current = createMemo(() => ({ place: named() }))
  const [settled, setSettled] = createSignal<object>()
  createEffect(current, (value) => {
    const timer = setTimeout(() => setSettled(value), settleMs)
    return () => clearTimeout(timer)
  })
  return () => settled() === current()
}
