import { createMemo, onSettled, Show, useContext } from 'solid-js'
import type { Command } from '../../../db/commands/schemas.ts'
import type { Card } from '../../../db/rows.ts'
import { createDraft } from '../../journal/index.ts'
import { Button } from '../../ui/button.tsx'
import { toast } from '../../ui/toast.tsx'
import { fitToText, tooLong } from '../composer/input.ts'
import { ChatContext, message } from '../context.ts'

interface Editing {
  card: string
  /** The version that the person began on. */
  version: string
  text: string
}

/** A chat's one edit in hand. It is a draft of the chat, so it outlives both the page and its card. */
export function createEdit() {
  const { id } = useContext(ChatContext)
  const draft = createDraft(() => `edit:${id}`)
  const current = createMemo(() => (draft.text() ? (JSON.parse(draft.text()) as Editing) : undefined))
  const write = (editing: Editing) => draft.setText(JSON.stringify(editing))
  return {
    current,
    write,
    begin: (card: Card) => write({ card: card.id, version: card.version, text: card.text }),
    cancel: () => draft.clear(),
    async finish(command: Command) {
      const acted = await draft.send(() => command)
      if (!acted.ok) toast(acted.problem.detail)
    },
  }
}

export function Editor(props: { edit: ReturnType<typeof createEdit> }) {
  const { id: chat, view } = useContext(ChatContext)
  const text = () => props.edit.current()?.text ?? ''
  const card = createMemo(() => view().cards.find(({ id }) => id === props.edit.current()?.card))
  const changedElsewhere = () => card() && card()?.version !== props.edit.current()?.version
  const problem = createMemo(() => tooLong(text()))
  const ready = () => !problem() && (text().trim() !== '' || !!card()?.images.length)
  let input: HTMLTextAreaElement | undefined
  fitToText(() => input, text)
  onSettled(() => {
    input?.focus()
    input?.setSelectionRange(input.value.length, input.value.length)
  })

  function finish() {
    if (!ready()) return
    // A change made elsewhere is on screen by now, so its version is one that the person has seen.
    const waiting = card()
    void props.edit.finish(
      waiting
        ? { type: 'card.edit', chat, card: waiting.id, version: waiting.version, text: text() }
        : message(view(), text()),
    )
  }

  return (
    <div class="editor">
      <Show when={!card()}>
        <p class="editor-note" role="alert">
          This message was sent or deleted while you were editing it. Your edit is kept here.
        </p>
      </Show>
      <Show when={changedElsewhere()}>
        <p class="editor-note verbatim" role="alert">
          It was changed elsewhere to: {card()?.text}
        </p>
      </Show>
      <textarea
        ref={(element) => (input = element)}
        class="input"
        rows={1}
        aria-label="Edit text"
        value={text()}
        onInput={(event) => {
          const editing = props.edit.current()
          if (editing) props.edit.write({ ...editing, text: event.currentTarget.value })
        }}
        onKeyDown={(event) => event.key === 'Enter' && (event.metaKey || event.ctrlKey) && finish()}
      />
      <Show when={problem()}>
        <p class="error" role="alert">
          {problem()}
        </p>
      </Show>
      <div class="actions">
        <Button onClick={() => props.edit.cancel()}>{card() ? 'Cancel' : 'Discard'}</Button>
        <Button variant="primary" disabled={!ready()} onClick={finish}>
          {!card() ? 'Send as new' : changedElsewhere() ? 'Replace it' : 'Save'}
        </Button>
      </div>
    </div>
  )
}
