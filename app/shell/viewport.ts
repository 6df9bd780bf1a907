const keyboardMinimum = 120

/** iOS slides the page under its keyboard instead of resizing it, so the app follows the visible part. */
export function followViewport(): void {
  const viewport = window.visualViewport
  if (!viewport) return
  const root = document.documentElement
  let full = { width: innerWidth, height: innerHeight }

  const fit = () => {
    // A pinch also shrinks the visual viewport, and must be left to zoom.
    if (viewport.scale > 1.01) return
    if (innerWidth !== full.width || innerHeight > full.height)
      full = { width: innerWidth, height: innerHeight }
    const typing = document.activeElement?.matches('input, textarea') === true
    root.classList.toggle('keyboard', typing && full.height - viewport.height > keyboardMinimum)
    root.style.setProperty('--viewport-height', `${viewport.height}px`)
    root.style.setProperty('--viewport-top', `${viewport.offsetTop}px`)
    root.style.setProperty(
      '--keyboard',
      `${Math.max(0, innerHeight - viewport.height - viewport.offsetTop)}px`,
    )
  }
  viewport.addEventListener('resize', fit)
  viewport.addEventListener('scroll', fit)
}
