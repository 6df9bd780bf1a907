import { randomBytes, X509Certificate } from 'node:crypto'
import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import * as z from 'zod/mini'
import { writePrivate } from '../data.ts'
import { codeOf, Failure } from '../failure.ts'

const signed = z.object({ cert: z.string(), key: z.string() })
const schema = z.object({ title: z.string(), names: z.array(z.string()), authority: signed, server: signed })

/** `names` are all that the authority may vouch for; `title` is how a phone lists it. */
export type Certificates = z.infer<typeof schema>

const renewWithinMs = 30 * 86_400_000

/**
 * Certificates that are good for `name` now. Every phone must trust a new authority by hand, so the old
 * one is kept while it covers `name`; `others` only join a new one.
 */
export async function certificatesFor(
  data: string,
  name: string,
  others: string[],
  now: number,
): Promise<Certificates> {
  const file = join(data, 'lan-certificates.json')
  const stored = read(file)
  const kept = stored?.names.includes(name) && isFresh(stored.authority.cert, now) ? stored : null
  if (kept && isFresh(kept.server.cert, now)) return kept

  // The library is large, and needed once in two months.
  const { signAuthority, signServer } = await import('./sign.ts')
  const names = kept?.names ?? [...new Set([name, ...others])]
  const title = kept?.title ?? `Wilco ${name.slice(0, 48)} ${randomBytes(2).toString('hex')}`
  const authority = kept?.authority ?? (await signAuthority(title, names, now))
  const made = { title, names, authority, server: await signServer(authority, names, now) }
  writePrivate(file, JSON.stringify(made, null, 2))
  return made
}

function isFresh(pem: string, now: number): boolean {
  const { validFrom, validTo } = new X509Certificate(pem)
  return Date.parse(validFrom) <= now && Date.parse(validTo) - now > renewWithinMs
}

function read(file: string): Certificates | null {
  try {
    return schema.parse(JSON.parse(readFileSync(file, 'utf8')))
  } catch (cause) {
    if (codeOf(cause) === 'ENOENT') return null
    const advice = 'Restore it, or delete it and trust the new certificate on each phone.'
    throw new Failure(`${file} cannot be read. ${advice}`)
  }
}
