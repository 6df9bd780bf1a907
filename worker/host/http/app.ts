import type { IncomingMessage } from 'node:http'
import { fileURLToPath } from 'node:url'
import type { HttpBindings } from '@hono/node-server'
import { Hono, type Context } from 'hono'
import { hasScope, type Caller } from '../../../db/caller.ts'
import { newerJournal, refuse, type Refusal } from '../../../db/problem.ts'
import { messageOf } from '../../../db/sql.ts'
import type { Host } from '../host.ts'
import { serveAsset } from './assets.ts'
import { isRefusal, json, problem } from './reply.ts'
import type { Route } from './route.ts'

export const apiRoot = '/api/v1'

const appFolder = fileURLToPath(new URL('../app/', import.meta.url))

export const unknownToken = refuse(
  'unauthorized',
  'This token is wrong or was revoked. Pair again, or make one with `wilco token create`.',
)

export function createApp(host: Host, routes: Route[]) {
  const app = new Hono<{ Bindings: HttpBindings }>()
  for (const route of routes) app.on(route.method, apiRoot + route.path, (c) => answer(host, route, c))
  app.notFound((c) => {
    const { method, path } = c.req
    if (/^(GET|HEAD)$/.test(method) && !path.startsWith('/api/')) return serveAsset(appFolder, c)
    return problem(refuse('not_found', `There is no ${method} ${path}. See ${apiRoot}/openapi.json.`))
  })
  app.onError((error, { req }) => {
    host.log(`${req.method} ${req.routePath} failed: ${error.stack}`)
    return problem(refuse('outcome_unknown', `The host failed: ${messageOf(error)}. Try again.`))
  })
  return app
}

async function answer(host: Host, route: Route, c: Context<{ Bindings: HttpBindings }>): Promise<Response> {
  const { incoming } = c.env
  const caller = authorise(host, route, incoming)
  if (caller && isRefusal(caller)) return problem(caller)
  // Of a newer journal nothing is written, and nothing is read either: its rows may mean something else.
  if (host.journal.newer && (caller || route.method !== 'GET')) return problem(newerJournal)
  const reply = await route.respond({
    host,
    caller,
    params: c.req.param(),
    query: c.req.query(),
    body: undefined,
    incoming,
    get signal() {
      return c.req.raw.signal
    },
  })
  // A request that waited tells nothing to a caller who was revoked meanwhile.
  if (route.method === 'GET' && caller && !identify(host, incoming)) return problem(unknownToken)
  if (reply instanceof Response) return reply
  return isRefusal(reply) ? problem(reply) : json(reply)
}

export function identify(host: Host, { headers }: IncomingMessage): Caller | null {
  const token = /^Bearer +(\S+)$/i.exec(headers.authorization ?? '')?.[1]
  return token ? host.access.identify(token) : null
}

function authorise(host: Host, route: Route, incoming: IncomingMessage): Caller | Refusal | null {
  if (route.scope === 'public') return null
  if (!incoming.headers.authorization) return refuse('unauthorized', 'Send "Authorization: Bearer TOKEN".')
  const caller = identify(host, incoming)
  // The tokens of a newer journal may be unreadable, and a phone must not conclude that it was revoked.
  if (!caller) return host.journal.newer ? newerJournal : unknownToken
  if (caller.scope === 'run' ? route.runs : hasScope(caller, route.scope)) return caller
  return refuse('forbidden', `This needs a token with the scope "${route.scope}", not "${caller.scope}".`)
}
