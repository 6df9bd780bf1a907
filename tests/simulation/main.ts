import { parseArgs } from 'node:util'
import { simulate } from './simulate.ts'
import type { Counts } from './world.ts'

const usage = `Usage: npm run simulate -- [--seeds N] [--minutes M] [--from SEED] [--seed SEED]

  --seeds N     play N seeds (default 1000, or no limit with --minutes)
  --minutes M   stop after M minutes
  --from SEED   the first seed (default 1)
  --seed SEED   play this one alone`

function readOptions() {
  const number = { type: 'string' } as const
  const options = {
    seeds: number,
    seed: number,
    from: number,
    minutes: number,
    help: { type: 'boolean' },
  } as const
  const { help, ...given } = parseArgs({ options }).values
  if (help) return null
  const read = (name: keyof typeof given) => {
    if (given[name] === undefined) return undefined
    if (!(Number(given[name]) > 0))
      throw new Error(`--${name} takes a positive number, not "${given[name]}".`)
    return Number(given[name])
  }
  const [seed, minutes] = [read('seed'), read('minutes')]
  const seeds = seed ? 1 : (read('seeds') ?? (minutes ? Infinity : 1000))
  return { from: seed ?? read('from') ?? 1, seeds, minutes: minutes ?? Infinity }
}

async function main(): Promise<number> {
  let options
  try {
    options = readOptions()
  } catch (error) {
    console.error(`${(error as Error).message}\n\n${usage}`)
    return 2
  }
  if (!options) {
    console.log(usage)
    return 0
  }
  const totals: Counts = { seeds: 0 }
  let failures = 0
  const isTimeUp = () => performance.now() > options.minutes * 60_000
  for (let seed = options.from; seed < options.from + options.seeds && !isTimeUp() && failures < 10; seed++) {
    try {
      for (const [name, count] of Object.entries({ seeds: 1, ...(await simulate(seed)) }))
        totals[name] = (totals[name] ?? 0) + count
    } catch (error) {
      failures++
      console.error(`Seed ${seed} failed. Repeat it with: npm run simulate -- --seed ${seed}\n`, error)
    }
    if (seed % 500 === 0) console.log(`${totals.seeds} seeds passed`)
    // Native memory is freed only between turns of the event loop.
    await new Promise(setImmediate)
  }
  const seconds = Math.round(process.cpuUsage().user / 1e6)
  const lines = [
    ...Object.entries(totals).sort(([a], [b]) => a.localeCompare(b)),
    ['failed seeds', failures],
    ['CPU seconds', seconds],
  ]
  for (const [name, count] of lines) console.log(`${count!.toLocaleString('en').padStart(12)}  ${name}`)
  return failures > 0 ? 1 : 0
}

process.exitCode = await main()
