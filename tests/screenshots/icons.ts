// Draws the PNG icons in public/ from public/icon.svg. Run it with `npx tsx tests/screenshots/icons.ts`.
import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { chromium } from 'playwright'
import { findChromium } from '../browser/support/programs.ts'
import { root } from '../support/host.ts'

const squared = 'rect { rx: 0 }'
const scaled = (factor: number) => `g { transform: scale(${factor}); transform-origin: center }`

const icons = [
  { file: 'icon-192.png', size: 192, style: '' },
  { file: 'icon-512.png', size: 512, style: '' },
  // Launchers cut their own shape, and may keep only the middle.
  { file: 'icon-maskable.png', size: 512, style: squared + scaled(0.8) },
  { file: 'apple-touch-icon.png', size: 180, style: squared },
  // Android's status bar keeps only the outline.
  { file: 'badge.png', size: 96, style: `rect { display: none } ${scaled(1.4)}` },
]

const drawing = readFileSync(join(root, 'public/icon.svg'), 'utf8')
const browser = await chromium.launch({
  executablePath: findChromium(),
  args: ['--disable-background-networking', '--disable-component-update'],
})
try {
  for (const { file, size, style } of icons) {
    const page = await browser.newPage({ viewport: { width: size, height: size } })
    await page.setContent(`<style>body { margin: 0 } svg { display: block } ${style}</style>${drawing}`)
    await page.screenshot({ path: join(root, 'public', file), omitBackground: true })
  }
} finally {
  await browser.close()
}
