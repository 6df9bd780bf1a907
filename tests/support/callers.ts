import { execFileSync, spawn, type ChildProcessWithoutNullStreams } from 'node:child_process'
import { once } from 'node:events'
import { writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { createInterface } from 'node:readline'
import { expect, onTestFinished } from 'vitest'
import { drive } from './chat.ts'
import { TestHost } from './host.ts'
import { scriptedAgent, type ScriptedAgent } from './scripted-agent.ts'

/** A host for one test, with the scripted agents `a` and `b`. */
export async function scriptedHost(settings: object = {}) {
  const host = new TestHost()
  onTestFinished(() => host.stop())
  const a = scriptedAgent(join(host.scratch, 'a'))
  const b = scriptedAgent(join(host.scratch, 'b'))
  host.configure({ agents: { a: a.config, b: b.config }, ...settings })
  return { host: await host.start(), a, b }
}

export const itemsOf = (host: TestHost, chat: string, kind: string) => drive(host, chat).items(kind)
export const textsOf = (host: TestHost, chat: string, kind: string) => drive(host, chat).texts(kind)

/** Waits until the chat has completed exactly this many turns. */
export async function completed(host: TestHost, chat: string, turns: number) {
  const count = async () => (await itemsOf(host, chat, 'turn')).filter((t) => t.state === 'completed').length
  await expect.poll(count).toBe(turns)
}

/** Waits until exactly one question is open anywhere. */
export async function onlyQuestion(host: TestHost) {
  await expect.poll(async () => (await host.get('/questions')).questions).toHaveLength(1)
  return (await host.get('/questions')).questions[0]
}

/** Answers a program's question as a phone does: with the choice of this label, or with this text. */
export async function answerAsk(host: TestHost, question, text: string, token?: string) {
  const [field] = question.fields
  const value = field.options?.find((option) => option.label === text).id ?? text
  const { id, revision } = question
  const answer = { fields: { [field.id]: value } }
  await host.ok({ type: 'question.answer', question: id, revision, answer }, { token })
}

/** Runs a subcommand that must succeed, and gives what it printed. */
export async function wilco(host: TestHost, ...args: string[]): Promise<string> {
  const { code, stdout, stderr } = await host.cli(args)
  expect(code, stderr).toBe(0)
  return stdout.trimEnd()
}

/** A subcommand that runs on while the test does something else. */
export function background(child: ChildProcessWithoutNullStreams) {
  const seen = { stdout: '', stderr: '' }
  child.stdout.setEncoding('utf8').on('data', (text) => (seen.stdout += text))
  child.stderr.setEncoding('utf8').on('data', (text) => (seen.stderr += text))
  onTestFinished(() => void child.kill('SIGKILL'))
  return { child, seen, ended: once(child, 'close').then(([code]) => ({ code, ...seen })) }
}

/** Makes the host's project a repository with one commit, and gives a way to run git there. */
export function initRepository(host: TestHost) {
  const identity = ['-c', 'user.name=Test', '-c', 'user.email=test@example.com']
  const git = (...args: string[]) =>
    execFileSync('git', [...identity, ...args], { cwd: host.project, env: host.env, encoding: 'utf8' })
  git('init', '--quiet', '--initial-branch=main')
  writeFileSync(join(host.project, 'README.md'), 'A project\n')
  git('add', '.')
  git('commit', '--quiet', '--message=Start')
  const worktrees = () =>
    [...git('worktree', 'list', '--porcelain').matchAll(/^worktree (.*)$/gm)].slice(1).map((line) => line[1]!)
  return { git, worktrees }
}

/** Speaks MCP to a server on stdio, as an agent does. */
export async function mcpClient(child: ChildProcessWithoutNullStreams) {
  onTestFinished(() => void child.kill('SIGKILL'))
  const waiting = new Map()
  let last = 0
  createInterface(child.stdout).on('line', (line) => {
    const message = JSON.parse(line)
    waiting.get(message.id)?.(message.result ?? message)
  })
  const notify = (message: object) => child.stdin.write(`${JSON.stringify({ jsonrpc: '2.0', ...message })}\n`)
  const request = (method: string, params: object = {}) =>
    new Promise<ReturnType<typeof JSON.parse>>((resolve) => {
      waiting.set(++last, resolve)
      notify({ id: last, method, params })
    })
  const clientInfo = { name: 'test', version: '1' }
  await request('initialize', { protocolVersion: '2025-06-18', capabilities: {}, clientInfo })
  notify({ method: 'notifications/initialized' })
  return {
    child,
    request,
    async call(name: string, input: object = {}) {
      const result = await request('tools/call', { name, arguments: input })
      return {
        text: result.content?.[0].text ?? result.error.message,
        failed: !!(result.isError ?? result.error),
      }
    },
    cancelLast: () => notify({ method: 'notifications/cancelled', params: { requestId: last } }),
  }
}

/** Starts a chat's run, and then the MCP server that its agent was told to start. */
export async function runOf(host: TestHost, name: string, agent: ScriptedAgent, title: string) {
  const chat = await host.createChat(name, { title })
  await host.ok({ type: 'message.send', chat, text: 'say Ready' })
  await completed(host, chat, 1)
  const [server] = agent.heard('session/new').at(-1)!.params.mcpServers
  const env = Object.fromEntries(server.env.map(({ name, value }) => [name, value]))
  const mcp = await mcpClient(spawn(server.command, server.args, { env: { ...host.env, ...env } }))
  return { chat, mcp, token: env.WILCO_TOKEN }
}
