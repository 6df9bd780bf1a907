import { createMemo, createSignal, For, onSettled, Show } from 'solid-js'
import { CopyButton } from './copy.tsx'
import type { highlight } from './highlight.ts'
import './text.css'

const PIECE = 4096
/** Beyond this many pieces the spans would cost more than the colour is worth. */
const COLOURED_PIECES = 24

// The grammars load after the first paint; until then code is plain.
const [highlighter, setHighlighter] = createSignal<{ highlight: typeof highlight }>()

/** Cuts at line ends that later text cannot move, so an append changes only the last piece. */
function pieces(text: string): string[] {
  const cut: string[] = []
  for (let start = 0; start < text.length;) {
    const line = text.slice(start + PIECE, start + 2 * PIECE).indexOf('\n')
    let end = line < 0 ? start + 2 * PIECE : start + PIECE + line + 1
    if (/[\udc00-\udfff]/.test(text.charAt(end))) end++
    cut.push(text.slice(start, end))
    start = end
  }
  return cut
}

function colour(text: string, language: string | undefined) {
  const runs = language ? highlighter()?.highlight(text, language) : undefined
  return (
    runs?.map((run) => (run.colour ? <span data-colour={run.colour}>{run.text}</span> : run.text)) ?? text
  )
}

interface CodeProps {
  text: string
  /** A fence's info string or a file's extension. */
  language?: string
  /** Stands above the code; by default the language. */
  label?: string
  /** Break long lines, so that nothing hides off the side. */
  wrap?: boolean
}

export function Code(props: CodeProps) {
  const language = createMemo(() => props.language?.split(/\s/, 1)[0])
  const label = () => props.label ?? language()
  onSettled(() => {
    // Code stays readable without colour, so a failed load needs no message.
    if (!highlighter()) import('./highlight.ts').then(setHighlighter, () => {})
  })
  return (
    <div class={['code', { 'code-wrap': !!props.wrap }]}>
      <div class="code-head">
        <Show when={label()}>
          <span>{label()}</span>
        </Show>
        <CopyButton text={props.text} />
      </div>
      <pre tabindex={props.wrap ? undefined : 0}>
        <For each={pieces(props.text)} keyed={false}>
          {(piece, index) => <code>{colour(piece(), index < COLOURED_PIECES ? language() : undefined)}</code>}
        </For>
      </pre>
    </div>
  )
}
