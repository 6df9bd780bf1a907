import { CircleAlert } from 'lucide'
import { createMemo, For, Show, useContext } from 'solid-js'
import type { Command } from '../../db/commands/schemas.ts'
import type { ChatView, OutboxEntry } from '../../db/phone/views.ts'
import { discard } from '../journal/index.ts'
import { Banner } from '../ui/banner.tsx'
import { Button } from '../ui/button.tsx'
import { ChatContext, isStopping, message, save, stop } from './context.ts'

function explain({ command, state, problem }: OutboxEntry): string {
  if (state === 'missed' && command.type === 'turn.stop')
    return 'Your Stop came after that turn had ended, so nothing was stopped.'
  if (state === 'missed' && command.type === 'card.delete')
    return 'Too late to delete: the agent already has this message.'
  if (state === 'missed') return 'The chat had moved on, so this action changed nothing.'
  if (state === 'aside') return `Wilco cannot tell whether this arrived. ${problem?.detail ?? ''}`
  const what = command.type === 'card.edit' ? 'Your edit was not applied.' : 'Not done.'
  return `${what} ${problem?.detail ?? ''}`
}

/** A new command that does what the person wanted, on what they see now. */
function remedy(entry: OutboxEntry, view: ChatView): { label: string; command: Command } | undefined {
  const { command, problem, text } = entry
  if (entry.state === 'aside') return undefined
  if (command.type === 'turn.stop' && view.working && !isStopping(view))
    return { label: 'Stop the newer turn', command: stop(view) }
  if (command.type === 'chat.archive' && problem?.ignored)
    return { label: 'Archive and lose them', command: { ...command, loseIgnored: problem.ignored } }
  const images = command.type === 'message.send' ? command.images : undefined
  if (text || images) return { label: 'Send as new', command: message(view, text ?? '', images) }
  return undefined
}

function Refusal(props: { entry: OutboxEntry }) {
  const { view } = useContext(ChatContext)
  const offered = createMemo(() => remedy(props.entry, view()))
  let busy = false

  async function apply(command: Command) {
    if (busy) return
    busy = true
    const { id } = props.entry
    if (await save(command)) await discard(id)
    busy = false
  }

  return (
    <Banner
      tone={props.entry.state === 'missed' ? 'warn' : 'danger'}
      icon={CircleAlert}
      actions={
        <>
          <Show when={props.entry.state === 'aside'}>
            <a class="button plain" href="#/outbox">
              Review
            </a>
          </Show>
          <Button variant="plain" onClick={() => void discard(props.entry.id)}>
            {props.entry.text ? 'Discard' : 'Dismiss'}
          </Button>
          <Show when={offered()}>
            {(offer) => (
              <Button variant="plain" onClick={() => void apply(offer().command)}>
                {offer().label}
              </Button>
            )}
          </Show>
        </>
      }
    >
      {explain(props.entry)}
      <Show
        when={props.entry.text ?? props.entry.problem?.ignored?.slice(10).join('\n') ?? props.entry.subject}
      >
        {(kept) => (
          <p class="kept" tabindex="0">
            {kept()}
          </p>
        )}
      </Show>
    </Banner>
  )
}

/** This chat's actions that did not do what was meant, each with the text that was typed. */
export function Refusals() {
  const { view } = useContext(ChatContext)
  const entries = createMemo(() => view().outbox.filter((entry) => entry.state !== 'waiting'))
  return (
    <For each={entries()} keyed={(entry) => entry.id}>
      {(entry) => <Refusal entry={entry()} />}
    </For>
  )
}
