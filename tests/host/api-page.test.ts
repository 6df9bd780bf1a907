import { spawn } from 'node:child_process'
import { mkdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { answerAsk, background, initRepository, scriptedHost } from '../support/callers.ts'
import { root } from '../support/host.ts'

const page = readFileSync(join(root, 'docs/api.md'), 'utf8')
const examples = (language: string) =>
  [...page.matchAll(new RegExp(`^\`\`\`${language}\n(.*?)^\`\`\``, 'gms'))].map((block) => block[1]).join('')
/** In these examples a comment shows what the line before it prints. */
const promised = (code: string) =>
  [...code.matchAll(/^\s*(?:#|\/\/) (.*)$/gm)].map((line) => line[1]).join('')

test('the curl and command line examples print what the page says', async () => {
  const { host } = await scriptedHost()
  const wilco = `#!/bin/sh\nexec ${host.wilco.map((word) => `'${word}'`).join(' ')} "$@"\n`
  writeFileSync(join(host.bin, 'wilco'), wilco, { mode: 0o755 })
  const script = examples('sh').replaceAll('http://127.0.0.1:4880', host.url)
  const { ended } = background(spawn('sh', ['-ec', script], { cwd: host.project, env: host.env }))

  const asked = expect.poll(async () => (await host.request('GET', '/questions/deploy-v2')).status).toBe(200)
  await Promise.race([asked, ended.then(({ stderr }) => Promise.reject(new Error(stderr)))])
  await answerAsk(host, await host.get('/questions/deploy-v2'), 'yes')
  const { code, stdout } = await ended
  expect([code, stdout.replaceAll('\n', '')]).toEqual([0, promised(script)])
})

test('the client example runs as wilco/client, and again with the same result', async () => {
  const { host } = await scriptedHost()
  const { worktrees } = initRepository(host)
  mkdirSync(join(host.scratch, 'node_modules'))
  symlinkSync(root, join(host.scratch, 'node_modules/wilco'))
  const file = join(host.scratch, 'example.mjs')
  writeFileSync(file, examples('js'))
  const env = { WILCO_URL: host.url, WILCO_TOKEN: (await host.createToken('execute')).token }
  const run = () => background(spawn(process.execPath, [file], { cwd: host.project, env })).ended

  const expected = { code: 0, stdout: `${promised(examples('js'))}\n`, stderr: '' }
  expect([await run(), await run()]).toEqual([expected, expected])
  expect(worktrees()).toHaveLength(1)
})
