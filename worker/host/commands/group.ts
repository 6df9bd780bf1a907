import { setImmediate } from 'node:timers/promises'
import type { HostJournal, Outcome, Request } from '../../../db/host/journal.ts'

/**
 * Commands that arrive in one turn of the event loop share a commit, and so one wait for the disk. The
 * next group gathers during that wait, and a lone caller is never held back.
 */
export function groupCommits(journal: HostJournal): (request: Request) => Promise<Outcome> {
  let group: { requests: Request[]; outcomes: Promise<Outcome[]> } | null = null

  function open() {
    const requests: Request[] = []
    const outcomes = setImmediate().then(() => {
      group = null
      return journal.execute(requests)
    })
    return { requests, outcomes }
  }

  return async (request) => {
    group ??= open()
    const place = group.requests.push(request) - 1
    return (await group.outcomes)[place] as Outcome
  }
}
