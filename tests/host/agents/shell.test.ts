import { existsSync } from 'node:fs'
import { join } from 'node:path'
import { afterAll, beforeAll, expect, test } from 'vitest'
import { drive, fileIn, isAlive } from '../../support/chat.ts'
import { startHost } from '../../support/host.ts'

let host
beforeAll(async () => void (host = await startHost()))
afterAll(() => host.stop())

async function run(command, option = 'allow') {
  const chat = drive(host, await host.createChat('shell'))
  await chat.send(command)
  const question = await chat.question()
  expect(question).toMatchObject({ kind: 'permission', tool: { command } })
  await chat.answer(question, { option })
  return chat
}

test('it runs an allowed command in the folder, and shows its output while it runs', async () => {
  const chat = await run(
    'echo first; echo oops >&2; until test -e go; do sleep 0.05; done; echo é >> ran; exit 4',
  )
  await expect.poll(() => chat.items('tool')).toMatchObject([{ state: 'running', text: 'first\noops\n' }])
  await (await run('touch go')).rested()
  await chat.rested()
  expect(fileIn(host, 'ran')).toBe('é\n')
  expect(await chat.states('tool')).toEqual(['failed'])
  expect(await chat.texts()).toEqual(['Exit code 4.'])
})

test('it does not run a denied command', async () => {
  const chat = await run('touch denied', 'deny')
  await chat.rested()
  expect(await chat.texts()).toEqual(['Not run.'])
  expect(existsSync(join(host.project, 'denied'))).toBe(false)
})

test('mail is offered as its bare text, and answered with the outcome', async () => {
  const chat = drive(host, await host.createChat('shell'))
  await host.ok({ type: 'mail.send', to: chat.id, text: 'echo hi' })
  const question = await chat.question()
  expect(question.tool.command).toBe('echo hi')
  await chat.answer(question, { option: 'allow' })
  await expect.poll(() => chat.texts('mail')).toEqual(['echo hi', 'Exit code 0.'])
})

test('Stop ends the command and what it started', async () => {
  const chat = await run('sleep 600 & echo $!; wait')
  await expect.poll(() => chat.texts('tool')).toEqual([expect.stringMatching(/^\d+\n$/)])
  const pid = Number((await chat.texts('tool'))[0])
  await chat.ok('turn.stop')
  await chat.rested()
  expect(await chat.states('turn')).toEqual(['stopped'])
  await expect.poll(() => isAlive(pid)).toBe(false)
})

test('a command left in the background does not hold the turn', async () => {
  const chat = await run('sleep 600 & echo started')
  await chat.rested()
  expect(await chat.items('tool')).toMatchObject([{ state: 'completed', text: 'started\n' }])
})

test('long output keeps its start and its end', async () => {
  const chat = await run('seq 1000000')
  await chat.rested()
  const [text] = await chat.texts('tool')
  expect(text).toMatch(/^1\n2\n[^]*bytes cut[^]*\n1000000\n$/)
  expect(Buffer.byteLength(text)).toBeLessThanOrEqual(2 ** 20)
})
