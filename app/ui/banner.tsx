import type { JSX } from '@solidjs/web'
import { children, Show } from 'solid-js'
import { Icon, type IconNode } from './icon.tsx'

export function Banner(props: {
  tone?: 'info' | 'warn' | 'danger'
  icon?: IconNode
  actions?: JSX.Element
  children: JSX.Element
}) {
  const actions = children(() => props.actions)
  return (
    <div class={['banner', props.tone]} role={props.tone === 'danger' ? 'alert' : 'status'}>
      <Show when={props.icon}>{(icon) => <Icon icon={icon()} size={18} />}</Show>
      <div class="banner-text">{props.children}</div>
      <Show when={actions()}>
        <div class="actions">{actions()}</div>
      </Show>
    </div>
  )
}
