import type { Locator, Page } from 'playwright'
import { startScene, type Scene } from './scene.ts'
import { button, enqueue } from './screen.ts'

export const transcript = (page: Page) => page.getByRole('region', { name: 'Transcript' })
export const said = (page: Page, text: string | RegExp) => transcript(page).getByText(text, { exact: true })
export const idle = (page: Page) => page.getByRole('status').filter({ hasText: 'Idle' }).waitFor()

export async function choose(page: Page, menu: Locator, action: string) {
  await menu.click()
  await page.getByRole('menuitem', { name: action }).click()
}

export const chooseInMenu = (page: Page, action: string) => choose(page, button(page, 'Chat menu'), action)
export const agree = (page: Page, action: string) => button(page.getByRole('dialog'), action).click()

/** The waiting cards as the host has them. */
export async function hostQueue({ host }: Scene, chat: string) {
  return (await host.get(`/chats/${chat}`)).cards.map((card) => card.text)
}

/** An open chat whose agent works until `agent.release('go')`, with these messages queued from the phone. */
export async function startBusyChat(...queued: string[]) {
  const scene = await startScene()
  const chat = await scene.openChat('say Busy\nwait go')
  await said(scene.page, 'Busy').waitFor()
  for (const text of queued) await enqueue(scene.page, text)
  return { ...scene, chat, followUps: () => scene.agent.prompts().slice(1) }
}

/** Whether a tap on the middle of it would reach it. */
export function canTap(target: Locator) {
  return target.evaluate((element) => {
    const { x, y, width, height } = element.getBoundingClientRect()
    return element.contains(document.elementFromPoint(x + width / 2, y + height / 2))
  })
}
