import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { buffer } from 'node:stream/consumers'

// The host may itself have been started from a git hook, whose variables would point git elsewhere.
const inherited = Object.entries(process.env).filter(
  ([name]) => !/^GIT_(DIR|WORK_TREE|INDEX_FILE|COMMON_DIR|PREFIX)$/.test(name),
)
const env = { ...Object.fromEntries(inherited), GIT_TERMINAL_PROMPT: '0', GIT_OPTIONAL_LOCKS: '0' }

/** Runs git with arguments, never a shell line. Input and output are Latin-1, which keeps any file name's bytes. */
export async function gitBytes(folder: string, args: string[], input = ''): Promise<string> {
  const child = spawn('git', ['-C', folder, ...args], { env })
  child.stdin.on('error', () => {}).end(input, 'latin1')
  const [[code], output, errors] = await Promise.all([
    once(child, 'close'),
    buffer(child.stdout),
    buffer(child.stderr),
  ])
  if (code !== 0) throw new Error(errors.toString().trim() || `git ${args[0]} failed`)
  return output.toString('latin1')
}

export const asText = (bytes: string) => Buffer.from(bytes, 'latin1').toString()

/** One line of output. */
export async function git(folder: string, ...args: string[]): Promise<string> {
  return asText(await gitBytes(folder, args)).replace(/\n$/, '')
}

/** The same, or null where git says no. */
export function maybeGit(folder: string, ...args: string[]): Promise<string | null> {
  return git(folder, ...args).catch(() => null)
}

/** The entries of a listing made with `-z`. */
export async function gitList(folder: string, ...args: string[]): Promise<string[]> {
  return (await gitBytes(folder, args)).split('\0').slice(0, -1)
}
