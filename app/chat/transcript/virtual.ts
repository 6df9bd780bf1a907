import { elementScroll, observeElementOffset, observeElementRect, Virtualizer } from '@tanstack/virtual-core'
import { createEffect, createMemo, createSignal, flush, onSettled, untrack } from 'solid-js'

const ESTIMATE = 72
const NEAR_END = 32

/**
 * A list of which only the rows in view exist. It opens at its end and follows it until the reader
 * scrolls up; from then on the row being read stays put, whatever grows or loads around it.
 */
export function createVirtualList(keys: () => string[], scroller: () => HTMLElement | undefined) {
  const [changes, setChanges] = createSignal(0, { ownedWrite: true })
  const [following, setFollowing] = createSignal(true)
  let lastTop = 0

  const options = (list: string[]) => ({
    count: list.length,
    getItemKey: (index: number) => list[index] ?? '',
    getScrollElement: () => scroller() ?? null,
    estimateSize: () => ESTIMATE,
    initialOffset: () => list.length * ESTIMATE,
    anchorTo: 'end' as const,
    // Following is decided here, where a shrinking viewport and an opened row can be told apart.
    scrollEndThreshold: -1,
    overscan: 6,
    scrollToFn: elementScroll,
    observeElementRect,
    observeElementOffset,
    onChange: () => setChanges((count) => count + 1),
  })
  const virtualizer = new Virtualizer<HTMLElement, HTMLElement, string>(options(untrack(keys)))
  const configured = createMemo(() => virtualizer.setOptions(options(keys())), { equals: false })
  const layout = createMemo(() => {
    configured()
    changes()
    return { rows: virtualizer.getVirtualItems(), height: virtualizer.getTotalSize() }
  })

  function follow() {
    const element = scroller()
    if (!element || !untrack(following)) return
    element.scrollTop = element.scrollHeight
    lastTop = element.scrollTop
  }

  function onScroll() {
    const element = scroller()
    if (!element) return
    const left = element.scrollHeight - element.clientHeight - element.scrollTop
    if (element.scrollTop < lastTop && left > 2) setFollowing(false)
    else if (left < NEAR_END) setFollowing(true)
    lastTop = element.scrollTop
    flush()
  }

  createEffect(layout, () => {
    virtualizer._willUpdate()
    follow()
  })

  onSettled(() => {
    const element = scroller()
    if (!element) return
    const unmount = virtualizer._didMount()
    virtualizer._willUpdate()
    const resizes = new ResizeObserver(follow)
    for (const watched of [element, ...element.children]) resizes.observe(watched)
    element.addEventListener('scroll', onScroll, { passive: true })
    return () => {
      resizes.disconnect()
      unmount()
    }
  })

  return {
    layout,
    following,
    measure: virtualizer.measureElement,
    /** Stays where it is, as when the reader opens a row to look inside. */
    hold: () => setFollowing(false),
    showRow(index: number) {
      setFollowing(false)
      flush()
      virtualizer.scrollToIndex(index, { align: 'start' })
    },
    showEnd() {
      virtualizer.cancelScroll()
      setFollowing(true)
      flush()
      follow()
    },
  }
}
