import { expect, test } from 'vitest'
import * as z from 'zod/mini'
import { canonical } from '../../db/canonical.ts'
import { replySchemas, WIRE, wireSchemas } from '../../db/sync/wire.ts'
import { sha256 } from '../simulation/world.ts'

/** An installed app may be older than its host. Never edit a line here: raise WIRE, and add one. */
const released: Record<number, string> = {
  1: 'e9281f7ea5708e97fbf0440874d7e73aac6a64643bad3c57a5f6439c6bde12d2',
}

test('the wire format does not change without a new version', () => {
  const shapes = Object.values({ ...wireSchemas, ...replySchemas }).map((schema) => z.toJSONSchema(schema))
  expect(sha256(canonical(shapes))).toBe(released[WIRE])
})
