import type { IncomingMessage } from 'node:http'
import { refuse, type Refusal } from '../../../db/problem.ts'

const loopback = new Set(['localhost', '127.0.0.1', '::1'])

/** The name in `name:port` or `[address]:port`; empty if it is anything else. */
function hostnameOf(authority: string): string {
  const [, address, name] = /^(?:\[([\da-f:.]+)\]|([\w.-]+?)\.?)(?::\d+)?$/.exec(authority.toLowerCase()) ?? []
  return address ?? name ?? ''
}

/** Turns away a name that merely resolves to this computer (DNS rebinding), and other sites' pages. */
export function checkOrigin({ headers }: IncomingMessage, names: readonly string[]): Refusal | null {
  const known = (authority: string) => {
    const name = hostnameOf(authority)
    return loopback.has(name) || names.includes(name) || names.includes(`[${name}]`)
  }
  const advice = 'To reach it at another address, start it with --public-url.'
  const { host = '', origin } = headers
  if (!known(host)) return refuse('forbidden', `This host does not answer to "${host}". ${advice}`)
  if (origin !== undefined && !known(origin.replace(/^https?:\/\//, ''))) {
    return refuse('forbidden', `This host takes no requests from pages of "${origin}". ${advice}`)
  }
  return null
}
