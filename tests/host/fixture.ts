import { request, type IncomingMessage, type RequestOptions } from 'node:http'
import { once } from 'node:events'
import { afterAll, beforeAll, onTestFinished } from 'vitest'
import { TestHost, type HostOptions } from '../support/host.ts'

/** One host for all the tests of a file or a `describe`. */
export function sharedHost(options?: HostOptions): TestHost {
  const host = new TestHost(options)
  beforeAll(() => host.start())
  afterAll(() => host.stop())
  return host
}

/** A host for the running test alone, not started yet. */
export function ownHost(options?: HostOptions): TestHost {
  const host = new TestHost(options)
  onTestFinished(() => host.stop())
  return host
}

/** An archived chat. Its cards wait and no agent starts, so a test can count them. */
export async function stillChat(host: TestHost): Promise<string> {
  const chat = await host.createChat()
  await host.ok({ type: 'chat.archive', chat })
  return chat
}

export async function waitingTexts(host: TestHost, chat: string): Promise<string[]> {
  return (await host.get(`/chats/${chat}`)).cards.map((card: { text: string }) => card.text)
}

/** A GET exactly as given: `fetch` would tidy the path, set Host itself and undo compression. */
export async function rawGet(host: TestHost, path: string, headers: RequestOptions['headers'] = {}) {
  const [reply] = (await once(request(host.url, { path, headers }).end(), 'response')) as [IncomingMessage]
  return { status: reply.statusCode, headers: reply.headers, body: Buffer.concat(await reply.toArray()) }
}
