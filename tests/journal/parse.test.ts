import fc from 'fast-check'
import { expect, test } from 'vitest'
import { canonical } from '../../db/canonical.ts'
import { utf8Length } from '../../db/limits.ts'
import { statusOf } from '../../db/problem.ts'
import { examples } from './examples.ts'
import { Bench, drivers } from './support.ts'

const open = drivers[0]![1]

test('any command with one field replaced by any JSON is accepted or refused by name, and never fails', () => {
  const property = fc.property(
    fc.constantFrom(...Object.entries(examples)),
    fc.nat(),
    fc.jsonValue(),
    ([type, prepare], n, value) => {
      const bench = new Bench(open())
      const { facts, ...fields } = prepare(bench.chat(), bench)
      const keys = ['type', 'seen', 'previous', '__proto__', ...Object.keys(fields)]
      const before = bench.dump()
      const outcome = bench.try({ type, ...fields, [keys[n % keys.length]!]: value }, { facts })
      if (outcome.ok) return
      expect(statusOf[outcome.problem.code], outcome.problem.detail).toBeLessThan(500)
      expect(bench.dump()).toEqual(before)
    },
  )
  fc.assert(property, { numRuns: 400 })
})

test('canonical text means the same value, whatever the order of its keys', () => {
  const reversed = (_: string, value: unknown) =>
    value && typeof value === 'object' && !Array.isArray(value)
      ? Object.fromEntries(Object.entries(value).reverse())
      : value
  fc.assert(
    fc.property(fc.jsonValue(), (value) => {
      const text = JSON.stringify(value)
      expect(canonical(JSON.parse(text, reversed))).toBe(canonical(value))
      expect(JSON.parse(canonical(value))).toEqual(JSON.parse(text))
    }),
  )
  expect(canonical({ b: 1, 9: 1, 10: 1, B: 1 })).toBe('{"10":1,"9":1,"B":1,"b":1}')
})

test('text is measured in bytes of UTF-8', () => {
  fc.assert(
    fc.property(fc.string({ unit: 'binary' }), (text) => utf8Length(text) === Buffer.byteLength(text)),
  )
})
