import type { JSX } from '@solidjs/web'
import { Icon, type IconNode } from './icon.tsx'

export function Empty(props: {
  icon: IconNode
  title: string
  actions?: JSX.Element
  children?: JSX.Element
}) {
  return (
    <div class="empty">
      <div class="empty-icon">
        <Icon icon={props.icon} size={32} />
      </div>
      <h2>{props.title}</h2>
      <p class="muted">{props.children}</p>
      <div class="actions">{props.actions}</div>
    </div>
  )
}
