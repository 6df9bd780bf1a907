import { type Change, patch } from '../changes.ts'
import { startPause } from '../commands/pause.ts'
import type { Worktree } from '../rows.ts'
import type { ChatState } from '../state.ts'

/** The git work that a chat waits for, once nothing could still be writing in its folder. */
export function gitWorkDue(chat: ChatState): Worktree | null {
  const { worktree, terminal } = chat.row
  if (!worktree || worktree.failed || worktree.state === 'ready' || worktree.state === 'removed') return null
  if (worktree.state !== 'removing') return worktree
  const { latest } = chat
  return terminal || latest?.proof === null ? null : worktree
}

/** Ends the work that `began`, unless an archive or a restore has asked for other work since. */
export function gitWorkEnded(
  chat: ChatState,
  began: Worktree,
  failure: { id: string; detail: string } | null,
): Change[] {
  const { worktree } = chat.row
  if (worktree?.state !== began.state) return []
  if (failure) {
    return [
      ...startPause(chat, { ...failure, reason: 'failed' }),
      patch('chats', chat.id, { worktree: { ...worktree, failed: true } }),
    ]
  }
  return [
    patch('chats', chat.id, {
      worktree: { ...worktree, state: began.state === 'removing' ? 'removed' : 'ready' },
    }),
  ]
}
