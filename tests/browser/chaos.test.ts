import { expect, test } from 'vitest'
import { Campaign } from '../chaos/campaign.ts'
import { faults } from '../chaos/faults.ts'

test(
  'under one fault of every kind, no acknowledged message is lost or repeated',
  { timeout: 600_000 },
  async () => {
    const kinds = Object.keys(faults)
    const report = await new Campaign(1).run(kinds.length)
    expect(report.problems).toEqual([])
    expect(Object.keys(report.faults).sort()).toEqual(kinds.sort())
    expect(report.counts['acknowledged messages heard once']).toBeGreaterThan(10)
  },
)
