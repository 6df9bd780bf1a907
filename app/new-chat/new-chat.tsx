import './new-chat.css'
import { CloudOff, History } from 'lucide'
import { createEffect, createMemo, createSignal, onSettled, Show } from 'solid-js'
import type { HostInfo } from '../../db/api.ts'
import { act, createDraft, discard, hostInfo, newId, refreshHostInfo, watchOutbox } from '../journal/index.ts'
import { chatLink, navigate, route } from '../shell/router.ts'
import { Button } from '../ui/button.tsx'
import { Choice } from '../ui/choice.tsx'
import { Empty } from '../ui/empty.tsx'
import { Screen } from '../ui/screen.tsx'
import { ImportSheet } from './import.tsx'
import { createPlace, PlaceFields } from './place.tsx'

export function NewChatScreen() {
  onSettled(() => void refreshHostInfo())
  return (
    <Screen title="New chat" back="#/chats">
      <Show
        when={hostInfo()}
        fallback={
          <Empty icon={CloudOff} title="Waiting for your computer">
            Its agents and folders appear once it has been reached. After that this works offline too.
          </Empty>
        }
      >
        {(host) => <NewChat host={host()} />}
      </Show>
    </Screen>
  )
}

function NewChat(props: { host: HostInfo }) {
  const place = createPlace(() => props.host)
  const [worktree, setWorktree] = createSignal(false)
  const [importing, setImporting] = createSignal(false)
  const [problem, setProblem] = createSignal<string>()

  // "Edit" in the Outbox leads here with an entry whose own chat could not be made.
  const from = createMemo(() => route().query.get('from'))
  const outbox = watchOutbox()
  const source = createMemo(() => outbox()?.find(({ id }) => id === from()))
  const draft = createDraft(() => (from() ? `new:${from()}` : 'new'))
  const sourceText = createMemo(() => source()?.text)
  createEffect(sourceText, (text) => {
    if (text) queueMicrotask(() => draft.text() || draft.setText(text))
  })

  let chat: string | undefined
  let starting = false

  async function start() {
    if (starting) return
    starting = true
    const failure = await create()
    setProblem(failure)
    if (failure || !chat) starting = false
    else navigate(chatLink(chat), { replace: true })
  }

  async function create(): Promise<string | undefined> {
    const replaced = source()
    // A chat whose first message could not be saved is not made a second time.
    if (!chat) {
      const made = await act(
        {
          type: 'chat.create',
          agent: place.agent(),
          folder: place.folder(),
          ...(worktree() && { worktree: true }),
        },
        { id: newId() },
      )
      if (!made.ok) return made.problem.detail
      chat = made.id
    }
    const id = chat
    const images = replaced?.command.type === 'message.send' ? replaced.command.images : undefined
    if (draft.text().trim() || images) {
      const seen = { epoch: id, pause: null }
      const sent = await draft.send((text) => ({
        type: 'message.send',
        chat: id,
        text,
        ...(images && { images }),
        seen,
      }))
      if (!sent.ok) return sent.problem.detail
    }
    if (replaced) await discard(replaced.id)
    if (replaced?.chat) await discard(replaced.chat)
    return undefined
  }

  return (
    <>
      <form
        class="new-chat-form stack"
        onSubmit={(event) => {
          event.preventDefault()
          void start()
        }}
      >
        <PlaceFields place={place} />
        <Choice
          type="checkbox"
          label="Own git worktree"
          description="Works on a new branch, apart from your files."
          checked={worktree()}
          onChange={setWorktree}
        />
        <div class="field">
          <label class="label" for="first-message">
            Message
          </label>
          <textarea
            id="first-message"
            class="input"
            rows="4"
            placeholder={
              place.agent() === 'shell' ? 'A command to run, such as git status' : 'What should it do?'
            }
            value={draft.text()}
            onInput={(event) => draft.setText(event.currentTarget.value)}
            onKeyDown={(event) => {
              if (event.key === 'Enter' && (event.metaKey || event.ctrlKey))
                event.currentTarget.form?.requestSubmit()
            }}
          />
        </div>
        <Show when={problem()}>
          <p class="error" role="alert">
            {problem()}
          </p>
        </Show>
        <Button type="submit" variant="primary">
          {draft.text().trim() ? 'Send' : 'Start chat'}
        </Button>
      </form>
      <Button variant="plain" icon={History} onClick={() => setImporting(true)}>
        Import a conversation
      </Button>
      <Show when={importing()}>
        <ImportSheet agent={place.agent()} folder={place.folder()} onClose={() => setImporting(false)} />
      </Show>
    </>
  )
}
