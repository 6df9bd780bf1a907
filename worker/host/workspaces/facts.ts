import { randomBytes } from 'node:crypto'
import { existsSync } from 'node:fs'
import { realpath } from 'node:fs/promises'
import { join, relative } from 'node:path'
import type { Facts } from '../../../db/commands/context.ts'
import type { Command } from '../../../db/commands/schemas.ts'
import { refuse } from '../../../db/problem.ts'
import type { Worktree } from '../../../db/rows.ts'
import { messageOf } from '../../../db/sql.ts'
import type { Host } from '../host.ts'
import { asText, git, gitList, maybeGit } from './git.ts'
import { unsavable } from './work.ts'

const unavailable = (detail: string): Facts => ({ refusal: refuse('unavailable', detail) })

/** Chooses where a new chat's worktree goes. Its name is random: no path is built from what a caller sent. */
export async function creationFacts(
  host: Host,
  command: Command<'chat.create'>,
  _: string,
  { folder }: Facts,
): Promise<Facts> {
  if (!command.worktree || folder === undefined) return {}
  let repository: string
  try {
    repository = await git(folder, 'rev-parse', '--show-toplevel')
  } catch (error) {
    return unavailable(
      `A worktree needs a git repository, and ${folder} is not in one (${messageOf(error)}).`,
    )
  }
  if (!(await maybeGit(repository, 'rev-parse', '--verify', 'HEAD'))) {
    return unavailable(`The repository ${repository} has no commit yet to start a worktree from.`)
  }
  const name = randomBytes(5).toString('hex')
  const path = join(await realpath(host.data), 'worktrees', name)
  return {
    worktree: { repository, path, branch: `wilco/${name}` },
    folder: join(path, relative(repository, folder)),
  }
}

async function missingRepository({ repository }: Worktree): Promise<Facts | undefined> {
  if ((await maybeGit(repository, 'rev-parse', '--show-toplevel')) === repository) return undefined
  return unavailable(`The repository ${repository} is missing. Put it back there, then try again.`)
}

export async function archiveFacts(host: Host, command: Command<'chat.archive'>): Promise<Facts> {
  const chat = host.journal.view.get('chats', command.chat)
  if (!chat?.worktree || chat.archived) return {}
  const { path, state } = chat.worktree
  const missing = await missingRepository(chat.worktree)
  if (missing || !existsSync(path)) return missing ?? {}
  try {
    const obstacle = await unsavable(path)
    if (obstacle) return unavailable(`The worktree ${path} has ${obstacle}, which an archive cannot save.`)
    const status = await gitList(
      path,
      'status',
      '--porcelain',
      '-z',
      '--no-renames',
      '--untracked-files=all',
      '--ignored=matching',
    )
    return { ignored: status.filter((line) => line.startsWith('!!')).map((line) => asText(line.slice(3))) }
  } catch (error) {
    // One that is only half checked out cannot be read, and holds nobody's files yet.
    return state === 'ready' ? unavailable(`Git cannot read the worktree ${path}: ${messageOf(error)}`) : {}
  }
}

export async function restoreFacts(host: Host, command: Command<'chat.restore'>): Promise<Facts> {
  const chat = host.journal.view.get('chats', command.chat)
  return (chat?.worktree && chat.archived && (await missingRepository(chat.worktree))) || {}
}
