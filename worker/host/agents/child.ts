import { spawn, type ChildProcessWithoutNullStreams } from 'node:child_process'
import { once } from 'node:events'
import { existsSync } from 'node:fs'
import { setTimeout as sleep } from 'node:timers/promises'
import { stripVTControlCharacters } from 'node:util'
import type { ProcessMark } from '../../../db/rows.ts'
import { messageOf } from '../../../db/sql.ts'
import type { Agent } from './catalog.ts'
import { endGroup, markOf, straysOf, unsupported, type Probe } from './process.ts'

import { Trouble } from './trouble.ts'

const tailLength = 4000
/** How long an agent gets to save its conversation once its input is closed. */
const partingMs = 1500

/** A program in a process group of its own, so that all it starts can be ended with it. */
export class Child {
  /** Null if it was gone before it could be marked. */
  readonly mark: ProcessMark | null
  /** How it ended, as the end of a sentence. */
  readonly exited: Promise<string>
  #tail = ''
  #ending: Promise<Probe> | undefined

  constructor(readonly process: ChildProcessWithoutNullStreams) {
    this.mark = process.pid ? markOf(process.pid) : null
    this.exited = new Promise((resolve) => {
      process.once('exit', (code, signal) => resolve(signal ? `was ended by ${signal}` : `exited with code ${code}`))
    })
    process.stderr.setEncoding('utf8').on('data', (text: string) => this.note(text))
    // Each write reports its own failure.
    process.stdin.on('error', () => {})
  }

  note(text: string): void {
    this.#tail = (this.#tail + text).slice(-tailLength)
  }

  /** The end of its error output, and of whatever else it printed that was not the protocol. */
  get tail(): string {
    return stripVTControlCharacters(this.#tail).trim()
  }

  end(): Promise<Probe> {
    return (this.#ending ??= this.#end())
  }

  async #end(): Promise<Probe> {
    const strays = this.mark ? straysOf(this.mark) : []
    this.process.stdin.end()
    await within(partingMs, this.exited)
    if (this.mark) return endGroup(this.mark, strays)
    this.process.kill('SIGKILL')
    await this.exited
    return 'gone'
  }
}

/** The promise's value, or undefined if it takes longer. */
export async function within<T>(ms: number, promise: Promise<T>): Promise<T | undefined> {
  const timer = new AbortController()
  try {
    return await Promise.race([promise, sleep(ms, undefined, { signal: timer.signal })])
  } finally {
    timer.abort()
  }
}

export async function launch(
  { name, command, args, env }: Pick<Agent, 'name' | 'command' | 'args' | 'env'>,
  folder: string,
): Promise<Child> {
  const refusal = unsupported()
  if (refusal) throw new Trouble(refusal)
  if (!existsSync(folder)) throw new Trouble(`The folder ${folder} no longer exists.`)
  // A token that the host was started with must not widen what an agent may do.
  const { WILCO_TOKEN: _token, ...inherited } = process.env
  try {
    const spawned = spawn(command, args, { cwd: folder, env: { ...inherited, ...env }, detached: true })
    if (spawned.pid === undefined) await once(spawned, 'spawn')
    return new Child(spawned)
  } catch (error) {
    const missing = (error as NodeJS.ErrnoException).code === 'ENOENT'
    throw new Trouble(
      missing
        ? `${name} could not start: the program "${command}" was not found. Install it, or correct config.json.`
        : `${name} could not start: ${messageOf(error)}`,
    )
  }
}
