import type { Sql } from '../../db/sql.ts'
import type { World } from './world.ts'

/** A fault that was put there on purpose. Any other exception is a bug. */
class Injected extends Error {}

export function isInjected(error: unknown): boolean {
  return error instanceof Injected || (error instanceof Error && isInjected(error.cause))
}

/** One process's connection: its writes may fail, and it may die on either side of any commit. */
export function faultyDisk(sql: Sql, world: World, crash: 'hostCrash' | 'phoneCrash', died: () => void) {
  let dead = false
  const kill = () => {
    if (dead) return
    dead = true
    died()
  }
  const checkAlive = () => {
    if (dead) throw new Injected('The process is dead.')
  }
  const connection: Sql = {
    exec(script) {
      checkAlive()
      sql.exec(script)
    },
    all(statement, ...values) {
      checkAlive()
      return sql.all(statement, ...values)
    },
    run(statement, ...values) {
      checkAlive()
      const commits = statement === 'COMMIT'
      if (world.strikes('failedWrite', commits ? 1 : 0.1)) throw new Injected('The write failed.')
      if (!commits || !world.strikes(crash)) return sql.run(statement, ...values)
      sql.run(world.random.chance(0.5) ? 'COMMIT' : 'ROLLBACK')
      kill()
      checkAlive()
    },
  }
  return { connection, kill }
}

/** Runs work that an injected fault may cut short, and says whether it got through. */
export function attempt(work: () => void): boolean {
  try {
    work()
    return true
  } catch (error) {
    if (!isInjected(error)) throw error
    return false
  }
}
