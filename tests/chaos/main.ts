import { Command, InvalidArgumentError } from 'commander'
import { Campaign } from './campaign.ts'

function positive(text: string): number {
  if (!(Number(text) > 0)) throw new InvalidArgumentError('It must be a positive number.')
  return Number(text)
}

const options = new Command('npm run chaos --')
  .description('Injects faults into the real build, and counts what the agents heard.')
  .option('--faults <count>', 'how many faults', positive, 1000)
  .option('--seed <number>', 'fixes their kinds, victims and delays', positive, 1)
  .option('--minutes <count>', 'inject no more after this long', positive)
  .option('--verbose', 'name each fault, with the time it took')
  .parse()
  .opts()

const campaign = new Campaign(options.seed)
// The browsers have process groups of their own, which a signal to this one does not reach.
for (const signal of ['SIGINT', 'SIGTERM'])
  process.once(signal, () => void campaign.stop().finally(() => process.exit(1)))

let last = performance.now()
const { faults, counts, problems } = await campaign.run(options.faults, (done, kind) => {
  const now = performance.now()
  if (options.verbose) console.log(`${done} ${kind}, ${Math.round(now - last)} ms`)
  else if (done % 50 === 0) console.log(`${done} faults`)
  last = now
  return now < (options.minutes ?? Infinity) * 60_000
})

const total = Object.values(faults).reduce((sum, count) => sum + count, 0)
const sorted = (table: Record<string, number>) => Object.entries(table).sort(([a], [b]) => a.localeCompare(b))
const lines = [
  ...sorted(faults),
  ['faults in all', total],
  ...sorted(counts),
  ['problems', problems.length],
] as const
for (const [name, count] of lines) console.log(`${count.toLocaleString('en').padStart(8)}  ${name}`)
for (const problem of problems) console.error(problem)
if (problems.length > 0)
  console.error(`Repeat it with: npm run chaos -- --faults ${options.faults} --seed ${options.seed}`)
process.exitCode = problems.length > 0 ? 1 : 0
