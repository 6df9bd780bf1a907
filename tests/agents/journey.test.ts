import { existsSync } from 'node:fs'
import { join } from 'node:path'
import { expect, onTestFinished, test } from 'vitest'
import { journey, linesOf } from '../browser/support/journey.ts'
import { startScene } from '../browser/support/scene.ts'
import { button, send } from '../browser/support/screen.ts'
import { drive } from '../support/chat.ts'
import { realAgents } from './support/agents.ts'

test.each(['Claude Code', 'Codex'])(
  '%s is allowed offline, denied, and answered from a phone',
  async (agent) => {
    const real = await realAgents()
    onTestFinished(() => real.stop())
    const scene = await startScene({ host: { config: real.config } })
    const { host, page } = scene

    const script = { agent, ask: (command) => `MOCK run ${command}`, followUp: (word) => `MOCK say ${word}` }
    const chat = drive(host, await journey(scene, script))
    expect(linesOf(host.project)).toEqual(['allowed'])
    expect(['MOCK say one', 'MOCK say two'].map(real.model.timesSeen)).toEqual([1, 1])

    await page.bringToFront()
    await send(page, 'MOCK run touch denied')
    await chat.question()
    await button(page, 'Deny').click()
    await chat.rested()
    expect(await chat.states('tool')).toEqual(['completed', 'failed'])
    expect(existsSync(join(host.project, 'denied'))).toBe(false)

    await send(page, 'MOCK ask')
    await chat.question()
    await page.getByRole('radio', { name: 'Blue' }).check()
    await button(page, 'Submit').click()
    await page.getByText(/Result:.*Blue/).waitFor()
  },
)
