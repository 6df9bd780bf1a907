import { existsSync, readdirSync, readlinkSync } from 'node:fs'
import { join } from 'node:path'
import { describe, expect, test } from 'vitest'
import { fileIn, isAlive, runsOf } from '../support/chat.ts'
import { choose, realChat } from './support/chat.ts'

/** Every process but the host that works in the project, whichever group it has moved to. */
function processesIn(host): number[] {
  return readdirSync('/proc')
    .map(Number)
    .filter((pid) => {
      try {
        return pid !== host.process.pid && readlinkSync(`/proc/${pid}/cwd`) === host.project
      } catch {
        return false
      }
    })
}

describe.each(['claude', 'codex'])('%s', (agent) => {
  test('continues its conversation, and still asks, after it is killed mid-tool and the host mid-turn', async () => {
    const { host, chat, model } = await realChat(agent)
    await chat.talk('MOCK say apricot')

    async function recovers(old: number[], file: string, earlier: string[]) {
      await expect.poll(() => processesIn(host).filter((pid) => old.includes(pid))).toEqual([])
      await chat.send(`MOCK run echo once >> ${file}`)
      await choose(chat, 'allow_once')
      await chat.rested()
      expect(fileIn(host, file)).toBe('once\n')
      expect(earlier.map(model.timesSeen)).toEqual(earlier.map(() => 1))
    }

    await chat.send('MOCK run touch begun; sleep 6000')
    await choose(chat, 'allow_once')
    await expect.poll(() => existsSync(join(host.project, 'begun'))).toBe(true)
    let old = processesIn(host)
    expect(old.length).toBeGreaterThan(2)
    process.kill(runsOf(host)[0].process.pid, 'SIGKILL')
    await expect.poll(() => chat.states('turn')).toEqual(['completed', 'interrupted'])
    expect(await chat.states('tool')).toEqual(['interrupted'])
    await recovers(old, 'first', ['MOCK say apricot', 'MOCK run touch begun'])

    await chat.send('MOCK wait forever')
    await expect.poll(() => model.reached('forever')).toBe(true)
    old = processesIn(host)
    await host.restart()
    expect(await chat.state()).toMatchObject({ working: false, pause: { reason: 'restarted' } })
    await recovers(old, 'second', ['MOCK say apricot', 'MOCK run echo once >> first'])

    expect((await chat.texts()).filter((text) => text === 'apricot')).toHaveLength(1)
    await host.kill('SIGTERM')
    expect(processesIn(host)).toEqual([])
  })

  test('leaves no command running after Stop', async () => {
    const { host, chat } = await realChat(agent)
    await chat.send('MOCK run echo $$ > pid; exec sleep 6000')
    await choose(chat, 'allow_once')
    await expect.poll(() => fileIn(host, 'pid')).toMatch(/\d\n/)
    await chat.ok('turn.stop')
    await chat.rested()
    await expect.poll(() => isAlive(Number(fileIn(host, 'pid')))).toBe(false)
  })
})
