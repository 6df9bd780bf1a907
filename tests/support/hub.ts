import { existsSync, readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect } from 'vitest'
import { Client } from '../../worker/host/client/index.ts'
import { completed, initRepository, textsOf } from './callers.ts'
import type { TestHost } from './host.ts'

/** What a hub does: create, send, restart, repeat both, archive, restore, and send again. */
export async function hubJourney(host: TestHost, agent: string, [first, second]: [string, string]) {
  const { worktrees } = initRepository(host)
  const client = new Client({ url: host.url, token: (await host.createToken('execute', 'Hub')).token })
  const chat = 'job'
  const create = () =>
    client.command({ type: 'chat.create', agent, folder: host.project, worktree: true }, { key: chat })
  const send = () => client.command({ type: 'message.send', chat, text: first }, { key: 'job.1' })

  const answers = [await create(), await send()]
  await completed(host, chat, 1)
  const [path = ''] = worktrees()
  writeFileSync(join(path, 'notes.txt'), 'not committed')

  await host.restart()
  expect([await create(), await send()]).toEqual(answers.map((answer) => ({ ...answer, replayed: true })))

  await client.command({ type: 'chat.archive', chat })
  await expect.poll(() => existsSync(path)).toBe(false)
  await client.command({ type: 'chat.restore', chat })
  await client.command({ type: 'message.send', chat, text: second })
  await completed(host, chat, 2)

  expect(await client.chats()).toMatchObject([{ id: chat, archived: false }])
  expect(worktrees()).toEqual([path])
  expect(readFileSync(join(path, 'notes.txt'), 'utf8')).toBe('not committed')
  expect(await textsOf(host, chat, 'user')).toEqual([first, second])
  return { path, replies: await textsOf(host, chat, 'assistant') }
}
