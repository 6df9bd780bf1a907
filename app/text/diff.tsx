import { structuredPatch } from 'diff'
import { createMemo, createSignal, For, Show } from 'solid-js'
import type { Diff as Change } from '../../db/rows.ts'
import './text.css'

const STEP = 400

/** Lines as in a unified diff: each starts with `+`, `-`, a space, or `@` where unchanged ones are left out. */
function compare(before: string, after: string): string[] {
  const patch = structuredPatch('', '', before, after, '', '', { context: 3, timeout: 200 })
  if (!patch) {
    // Too unlike to align quickly; the whole of each side is still a true diff.
    return [...before.split('\n').map((line) => `-${line}`), ...after.split('\n').map((line) => `+${line}`)]
  }
  // Agents mostly send fragments of a file, which have no last newline to miss.
  const fragments = !before.endsWith('\n') && !after.endsWith('\n')
  return patch.hunks
    .flatMap((hunk, index) => (index ? ['@', ...hunk.lines] : hunk.lines))
    .filter((line) => !(fragments && line.startsWith('\\')))
}

function Line(props: { line: string }) {
  return (
    <div class="diff-line" data-sign={props.line.charAt(0)}>
      <span class="diff-sign">{props.line === '@' ? '⋯' : props.line.charAt(0)}</span>
      <span>{props.line.slice(1)}</span>
    </div>
  )
}

export function Diff(props: { diff: Change }) {
  const before = createMemo(() => props.diff.before ?? '')
  const after = createMemo(() => props.diff.after)
  const lines = createMemo(() => compare(before(), after()))
  const count = (sign: string) => lines().filter((line) => line.startsWith(sign)).length
  const [shown, setShown] = createSignal(STEP)
  return (
    <div class="code diff">
      <div class="code-head">
        <span class="diff-path">{props.diff.path}</span>
        <Show when={props.diff.before === null}>
          <span>new file</span>
        </Show>
        <span data-colour="added">+{count('+')}</span>
        <span data-colour="removed">−{count('-')}</span>
      </div>
      <div class="diff-lines">
        <For each={lines().slice(0, shown())} keyed={false} fallback={<Line line=" No change" />}>
          {(line) => <Line line={line()} />}
        </For>
      </div>
      <Show when={lines().length > shown()}>
        <button type="button" class="diff-more" onClick={() => setShown(shown() * 4)}>
          Show more ({lines().length - shown()} lines left)
        </button>
      </Show>
    </div>
  )
}
