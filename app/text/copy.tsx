import { Check, Copy } from 'lucide'
import { createSignal } from 'solid-js'
import { Icon } from '../ui/icon.tsx'

export function CopyButton(props: { text: string }) {
  const [label, setLabel] = createSignal('Copy')
  async function copy() {
    try {
      await navigator.clipboard.writeText(props.text)
      setLabel('Copied')
    } catch {
      setLabel('Could not copy')
    }
    setTimeout(() => setLabel('Copy'), 2000)
  }
  return (
    <button type="button" class="copy" onClick={() => void copy()}>
      <Icon icon={label() === 'Copied' ? Check : Copy} size={14} />
      {label()}
    </button>
  )
}
