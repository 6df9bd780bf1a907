import { AxeBuilder } from '@axe-core/playwright'
import { expect, test } from 'vitest'
import { tour } from '../screenshots/tour.ts'

/** Runs in the page. Code may scroll inside its own box; nothing else may. */
function sideways() {
  return [...document.querySelectorAll('html, body, #app, main, nav, dialog, .screen-scroll, .panel')]
    .filter((box) => box.scrollWidth > Math.min(box.clientWidth, 320))
    .map((box) => `${box.tagName} ${box.className}`)
}

test('every screen passes axe in light and dark, and nothing scrolls sideways at 320 px', async () => {
  const faults: string[] = []
  const errors = await tour(
    async (name, page) => {
      for (const box of await page.evaluate(sideways)) faults.push(`${name}: ${box} is too wide`)
      for (const colorScheme of ['dark', 'light'] as const) {
        await page.emulateMedia({ colorScheme })
        // Legacy mode opens no second tab, which would take the app's place in front.
        const axe = new AxeBuilder({ page }).setLegacyMode()
        const { violations } = await (
          colorScheme === 'dark' ? axe.withRules('color-contrast') : axe
        ).analyze()
        for (const { id, nodes } of violations)
          faults.push(`${name}, ${colorScheme}: ${id} at ${nodes[0].html}`)
      }
    },
    { viewport: { width: 320, height: 900 } },
  )
  expect(faults).toEqual([])
  expect(errors).toEqual([])
}, 600_000)
