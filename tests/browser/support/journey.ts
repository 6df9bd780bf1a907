import { existsSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect } from 'vitest'
import type { Scene } from './scene.ts'
import { bubbles, button, enqueue, offline, queue, saved, startChat } from './screen.ts'

export interface Script {
  /** The agent's label on the new-chat screen. */
  agent: string | RegExp
  /** A message that makes the agent ask permission to run `command`. */
  ask(command: string): string
  /** A message that the agent can finish. Any permission that it asks for is allowed. */
  followUp(word: string): string
}

export const shellScript: Script = {
  agent: /shell/i,
  ask: (command) => command,
  followUp: (word) => `echo ${word} >> ran.txt`,
}

export function linesOf(folder: string, file = 'ran.txt') {
  const path = join(folder, file)
  return existsSync(path) ? readFileSync(path, 'utf8').trim().split('\n') : []
}

/**
 * The main job: answer a permission and queue two messages with no network, reload, and have each act
 * once when a bad network returns, with a second tab watching. Gives the chat's id.
 */
export async function journey(
  { host, proxy, phone }: Pick<Scene, 'host' | 'proxy' | 'phone'>,
  script: Script,
) {
  const { page } = phone
  const first = script.ask('echo allowed >> ran.txt')
  const followUps = ['one', 'two'].map((word) => script.followUp(word))

  const chat = await startChat(page, first, script.agent)
  await button(page, 'Allow once').waitFor({ timeout: 0 })
  const second = await phone.openTab()
  await button(second, 'Allow once').waitFor()
  const asked = (await host.get(`/chats/${chat}`)).questions[0].id

  proxy.cut()
  await offline(page).waitFor()
  await button(page, 'Allow once').click()
  for (const text of followUps) await enqueue(page, text)
  await page.reload()
  for (const tab of [page, second]) {
    await expect.poll(() => saved(tab).count()).toBe(3)
    expect(await queue(tab)).toEqual(followUps)
  }
  expect(linesOf(host.project)).toEqual([])

  proxy.dropReplies(2)
  proxy.restore()
  const items = async (kind) =>
    (await host.get(`/chats/${chat}/items`)).items.filter((item) => item.kind === kind)
  await expect
    .poll(async () => {
      const { questions } = await host.get(`/chats/${chat}`)
      if (questions.some(({ id }) => id !== asked)) {
        // The button may go as it is being tapped; the next round looks again.
        await button(second, 'Allow once')
          .click({ timeout: 2000 })
          .catch(() => {})
      }
      return (await items('turn')).map(({ state }) => state)
    })
    .toEqual(['completed', 'completed', 'completed'])

  expect(proxy.dropped).toBeGreaterThan(0)
  expect(linesOf(host.project).filter((line) => line === 'allowed')).toHaveLength(1)
  expect((await items('user')).map(({ text }) => text)).toEqual([first, ...followUps])
  for (const tab of [page, second]) {
    await expect.poll(() => saved(tab).count()).toBe(0)
    await expect.poll(() => queue(tab)).toEqual([])
    await expect.poll(async () => (await bubbles(tab)).slice(-2)).toEqual(followUps)
  }
  expect(phone.errors).toEqual([])
  return chat
}
