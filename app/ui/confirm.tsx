import { createSignal, Show } from 'solid-js'
import { Button } from './button.tsx'
import { Sheet } from './sheet.tsx'

interface Confirmation {
  title: string
  text: string
  /** The label of the button that agrees. */
  action: string
  danger?: boolean
}

const [asked, setAsked] = createSignal<Confirmation & { settle: (agreed: boolean) => void }>()

export function confirm(confirmation: Confirmation): Promise<boolean> {
  return new Promise((resolve) => {
    asked()?.settle(false)
    setAsked({
      ...confirmation,
      settle(agreed) {
        setAsked(undefined)
        resolve(agreed)
      },
    })
  })
}

export function Confirmations() {
  return (
    <Show when={asked()} keyed>
      {(shown) => (
        <Sheet title={shown.title} onClose={() => shown.settle(false)}>
          <p class="muted verbatim">{shown.text}</p>
          <div class="actions">
            <Button onClick={() => shown.settle(false)}>Cancel</Button>
            <Button variant={shown.danger ? 'danger' : 'primary'} onClick={() => shown.settle(true)}>
              {shown.action}
            </Button>
          </div>
        </Sheet>
      )}
    </Show>
  )
}
